import type { StoredOutcome } from "../records.js";
import type { StageName } from "../routes.js";
import type { Store } from "../store/store.js";
import type { Hint } from "../streams/streams.js";
import { hintKey, hintOf, holding, sourceOf, UNCOMMITTED } from "./channel.js";
import { publishOutcomes } from "./publish.js";

export interface Commit extends Hint {
  outcome: StoredOutcome;
}

/** Writes each outcome onto its source record and publishes it. Says for each whether its token still held. */
export async function commitOutcomes(store: Store, stage: StageName, commits: Commit[]): Promise<boolean[]> {
  const source = sourceOf(store, stage);
  await source.bulkWrite(
    commits.map(({ rec_id, token, outcome }) => ({
      updateOne: {
        filter: { _id: rec_id, "_ch001_claim.token": token, ...UNCOMMITTED },
        update: {
          $set: { "_ch001_claim.outcome": outcome },
          $currentDate: { "_ch001_claim.committed_at": true },
        },
        hint: { _id: 1 },
      },
    })),
    { ordered: false },
  );
  const records = await source.find(holding(commits), { batchSize: commits.length + 1 }).toArray();
  await publishOutcomes(store, stage, records);
  const held = new Set(records.map((record) => hintKey(hintOf(record))));
  const refused = commits.filter((commit) => !held.has(hintKey(commit)));
  // The sweep may have passed while these were being uploaded without a lease.
  await store.files.markLoose(refused.flatMap(({ outcome }) => outcome.files.map(({ id }) => id)));
  return commits.map((commit) => held.has(hintKey(commit)));
}
