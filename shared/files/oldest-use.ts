import type { Store } from "../db/store.js";
import { Channel } from "../domain/records.js";
import { STAGES } from "../domain/stages.js";
import { sourceOf } from "../queue/channel.js";
import { oldestPin } from "./pins.js";

/** When the oldest started claim or hold began. Whatever was uploaded or committed before then has its final place. */
export async function oldestUse(store: Store): Promise<Date> {
  const times = [await oldestPin(store)];
  for (const stage of STAGES) {
    const oldest = await sourceOf(store, stage).findOne(
      { _ch001: Channel.Claimed, "_ch001_claim.started_at": { $exists: true } },
      { sort: { "_ch001_claim.started_at": 1 }, projection: { "_ch001_claim.started_at": 1 } },
    );
    if (oldest?._ch001_claim?.started_at) times.push(oldest._ch001_claim.started_at);
  }
  return new Date(Math.min(...times.map(Number)));
}
