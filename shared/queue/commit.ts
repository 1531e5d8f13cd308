import type { AnyBulkWriteOperation } from "mongodb";
import { serverTime } from "../db/server-time.js";
import type { Store } from "../db/store.js";
import type { ChannelRecord, StoredOutcome } from "../domain/records.js";
import type { StageName } from "../domain/stages.js";
import { groupBy } from "../runtime/batches.js";
import { isConnectionError } from "../runtime/errors.js";
import { hintKey, hintOf, holding, sourceOf, UNCOMMITTED } from "./channel.js";
import { publishCommitted, publishOutcomes } from "./publish.js";
import type { Hint } from "./streams.js";

export interface Commit extends Hint {
  outcome: StoredOutcome;
  /** The record as it was started, if the caller still has it. That saves reading it back. */
  record?: ChannelRecord | undefined;
}

/** One update for many costs half as much as one each. But a record searches its update's list for its outcome. */
const PER_UPDATE = 250;

/** Writes each outcome onto its source record and publishes it. Says for each whether its token still held. */
export async function commitOutcomes(store: Store, stage: StageName, commits: Commit[]): Promise<boolean[]> {
  try {
    return await commitAtOnce(store, stage, commits);
  } catch (error) {
    if (commits.length === 1 || isConnectionError(error)) throw error;
    // Together they may pass the size of a command.
    const half = commits.length >> 1;
    const first = await commitOutcomes(store, stage, commits.slice(0, half));
    return [...first, ...(await commitOutcomes(store, stage, commits.slice(half)))];
  }
}

async function commitAtOnce(store: Store, stage: StageName, commits: Commit[]): Promise<boolean[]> {
  const source = sourceOf(store, stage);
  const now = await serverTime(store);
  const updates: AnyBulkWriteOperation<ChannelRecord>[] = [];
  for (const group of groupBy(commits, ({ token }) => token).values()) {
    for (let from = 0; from < group.length; from += PER_UPDATE)
      updates.push(committing(group.slice(from, from + PER_UPDATE), now));
  }
  const { modifiedCount } = await source.bulkWrite(updates, { ordered: false });
  const known = commits.flatMap(({ record, outcome }) => (record ? { record, outcome, at: now } : []));
  if (modifiedCount === commits.length && known.length === commits.length) {
    await publishCommitted(store, stage, known);
    return commits.map(() => true);
  }
  const records = await source.find(holding(commits)).toArray();
  await publishOutcomes(store, stage, records);
  const held = new Set(records.map((record) => hintKey(hintOf(record))));
  const refused = commits.filter((commit) => !held.has(hintKey(commit)));
  // The sweep may have passed while these were being uploaded without a lease.
  await store.files.markUnreferenced(refused.flatMap(({ outcome }) => outcome.files.map(({ id }) => id)));
  return commits.map((commit) => held.has(hintKey(commit)));
}

/** The update for commits that share a token. */
function committing(commits: Commit[], now: Date): AnyBulkWriteOperation<ChannelRecord> {
  const place = { $indexOfArray: [{ $literal: commits.map(({ rec_id }) => rec_id) }, "$_id"] };
  const outcome = { $arrayElemAt: [{ $literal: commits.map((commit) => commit.outcome) }, place] };
  const update = [{ $set: { "_ch001_claim.outcome": outcome, "_ch001_claim.committed_at": now } }];
  return { updateMany: { filter: { ...holding(commits), ...UNCOMMITTED }, update } };
}
