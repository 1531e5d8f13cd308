import type { Document } from "mongodb";
import type { Progress } from "../domain/channel.js";
import { FIELD, IS } from "./channel.js";
import { claimKey, findClaims, holding, type Queue } from "./queue.js";
import type { ClaimRef } from "./streams.js";

const RENEWAL: Document = { $currentDate: { [FIELD.at]: true }, $unset: { [FIELD.overdueAt]: "" } };

/** Renews leases, and returns the claims that are lost. */
export async function renewLeases<T extends ClaimRef>(queue: Queue, claims: T[]): Promise<T[]> {
  if (claims.length === 0) return [];
  const { matchedCount } = await queue.collection.updateMany(holding(claims), RENEWAL);
  if (matchedCount === claims.length) return [];
  const held = new Set(await findClaims(queue, holding(claims)).map(claimKey).toArray());
  return claims.filter((claim) => !held.has(claimKey(claim)));
}

/** Keeps a checkpoint on the record. False if the claim is lost. */
export async function saveProgress(queue: Queue, claim: ClaimRef, progress: Progress): Promise<boolean> {
  const { matchedCount } = await queue.collection.updateOne(
    { ...holding([claim]), ...IS.uncommitted },
    { $set: { [FIELD.progress]: progress } },
  );
  if (matchedCount === 0) await queue.dropFiles(progress.files);
  return matchedCount > 0;
}

/** Removes the checkpoints of the records that match. */
export async function dropProgress(queue: Queue, filter: Document): Promise<void> {
  await queue.dropFiles(await queue.collection.distinct(`${FIELD.progress}.files`, filter));
  await queue.collection.updateMany(filter, { $unset: { [FIELD.progress]: "" } });
}
