import type { Store } from "../db/store.js";
import type { StageName } from "../domain/stages.js";
import { hintKey, hintOf, QUEUED, sourceOf } from "./channel.js";
import type { Hint } from "./streams.js";

/** The claims, made before a time, for which the stream has no entry. */
export async function unqueued(store: Store, stage: StageName, before: Date): Promise<Map<string, Hint>> {
  const queued = await sourceOf(store, stage)
    .find({ ...QUEUED, "_ch001_claim.at": { $lt: before } }, { projection: { "_ch001_claim.token": 1 } })
    .map(hintOf)
    .toArray();
  const missing = new Map(queued.map((hint) => [hintKey(hint), hint]));
  if (missing.size === 0) return missing;
  for await (const entries of store.streams.scan(stage)) {
    for (const entry of entries) missing.delete(hintKey(entry));
  }
  return missing;
}
