import type { AnyBulkWriteOperation } from "mongodb";
import type { ChannelRecord, StoredOutcome } from "../domain/channel.js";
import { groupBy } from "../runtime/batches.js";
import { FIELD, IS } from "./channel.js";
import { isolating } from "./isolate.js";
import { publishCommitted, publishOutcomes, type StoreResults } from "./publish.js";
import { claimKey, claimRefOf, holding, type Queue } from "./queue.js";
import { serverTime } from "./server-time.js";
import type { ClaimRef } from "./streams.js";

export interface Commit extends ClaimRef {
  outcome: StoredOutcome;
  /** The record as it was started, if the caller still has it. That saves reading it back. */
  record?: ChannelRecord | undefined;
}

/** One update for many records costs half as much as one each, but every record searches the update's list. */
const PER_UPDATE = 250;

/**
 * Writes each outcome onto its record and publishes it. Says for each whether its token still held, or gives the
 * error that this commit alone caused.
 */
export function commitOutcomes(
  queue: Queue,
  commits: Commit[],
  storeResults: StoreResults,
): Promise<(boolean | Error)[]> {
  return isolating(commits, (batch) => commitAtOnce(queue, batch, storeResults));
}

async function commitAtOnce(queue: Queue, commits: Commit[], storeResults: StoreResults): Promise<boolean[]> {
  const now = await serverTime(queue.collection);
  const updates: AnyBulkWriteOperation<ChannelRecord>[] = [];
  for (const group of groupBy(commits, ({ token }) => token).values()) {
    for (let from = 0; from < group.length; from += PER_UPDATE)
      updates.push(committing(group.slice(from, from + PER_UPDATE), now));
  }
  const { modifiedCount } = await queue.collection.bulkWrite(updates, { ordered: false });
  const known = commits.flatMap(({ record, outcome }) => (record ? { record, outcome, at: now } : []));
  if (modifiedCount === commits.length && known.length === commits.length) {
    await publishCommitted(queue, known, storeResults);
    return commits.map(() => true);
  }
  const records = await queue.collection.find(holding(commits)).toArray();
  await publishOutcomes(queue, records, storeResults);
  const held = new Set(records.map((record) => claimKey(claimRefOf(record))));
  const refused = commits.filter((commit) => !held.has(claimKey(commit)));
  // These files were uploaded without a lease, so the sweep may have taken them off its list already.
  await queue.dropFiles(refused.flatMap(({ outcome }) => outcome.files));
  return commits.map((commit) => held.has(claimKey(commit)));
}

/** The update for commits that share a token. */
function committing(commits: Commit[], now: Date): AnyBulkWriteOperation<ChannelRecord> {
  const place = { $indexOfArray: [{ $literal: commits.map(({ rec_id }) => rec_id) }, "$_id"] };
  const outcome = { $arrayElemAt: [{ $literal: commits.map((commit) => commit.outcome) }, place] };
  const update = [{ $set: { [FIELD.outcome]: outcome, [FIELD.committedAt]: now } }];
  return { updateMany: { filter: { ...holding(commits), ...IS.uncommitted }, update } };
}
