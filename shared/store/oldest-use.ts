import { sourceOf } from "../channel/channel.js";
import { Channel } from "../records.js";
import { STAGES } from "../routes.js";
import { oldestHold } from "./holds.js";
import type { Store } from "./store.js";

/** When the oldest started claim or hold began. Whatever was uploaded or committed before then has its final place. */
export async function oldestUse(store: Store): Promise<Date> {
  const times = [await oldestHold(store)];
  for (const stage of STAGES) {
    const oldest = await sourceOf(store, stage).findOne(
      { _ch001: Channel.Claimed, "_ch001_claim.started_at": { $exists: true } },
      { sort: { "_ch001_claim.started_at": 1 }, projection: { "_ch001_claim.started_at": 1 } },
    );
    if (oldest?._ch001_claim?.started_at) times.push(oldest._ch001_claim.started_at);
  }
  return new Date(Math.min(...times.map(Number)));
}
