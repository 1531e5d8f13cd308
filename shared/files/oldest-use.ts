import type { Store } from "../db/store.js";
import { STAGES } from "../domain/stages.js";
import { oldestStart } from "../queue/start.js";
import { oldestPin } from "./pins.js";

/** When the oldest lease or pin began. Every file that was uploaded before then is either in a record or unused. */
export async function oldestUse(store: Store): Promise<Date> {
  const times = [await oldestPin(store)];
  for (const stage of STAGES) {
    const start = await oldestStart(store.queues[stage]);
    if (start) times.push(start);
  }
  return new Date(Math.min(...times.map(Number)));
}
