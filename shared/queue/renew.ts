import type { Store } from "../db/store.js";
import type { Progress } from "../domain/records.js";
import { groupBy } from "../runtime/batches.js";
import { type Claim, hintKey, hintOf, holding, sourceOf, UNCOMMITTED } from "./channel.js";

/** Renews leases, and returns the claims that are lost. */
export async function renewLeases(store: Store, claims: Claim[]): Promise<Claim[]> {
  const lost: Claim[] = [];
  for (const [stage, group] of groupBy(claims, (claim) => claim.stage)) {
    const source = sourceOf(store, stage);
    const { matchedCount } = await source.updateMany(holding(group), {
      $currentDate: { "_ch001_claim.at": true },
      $unset: { "_ch001_claim.overdue_at": "" },
    });
    if (matchedCount === group.length) continue;
    const records = await source.find(holding(group), { projection: { "_ch001_claim.token": 1 } }).toArray();
    const held = new Set(records.map((record) => hintKey(hintOf(record))));
    lost.push(...group.filter((claim) => !held.has(hintKey(claim))));
  }
  return lost;
}

/** Keeps a checkpoint on the record. False if the claim is lost. */
export async function saveProgress(store: Store, claim: Claim, progress: Progress): Promise<boolean> {
  const { matchedCount } = await sourceOf(store, claim.stage).updateOne(
    { ...holding([claim]), ...UNCOMMITTED },
    { $set: { _ch001_progress: progress } },
  );
  if (matchedCount === 0) await store.files.markUnreferenced(progress.files.map(({ id }) => id));
  return matchedCount > 0;
}
