import type { AnyBulkWriteOperation } from "mongodb";
import { Channel, type ChannelRecord, type StoredOutcome } from "../domain/channel.js";
import { groupBy } from "../runtime/batches.js";
import { claimOf, firstState } from "./channel.js";
import { closing } from "./close.js";
import { claimRefOf, holding, type Queue } from "./queue.js";
import { summarizeParentsOf } from "./summary.js";

/** An outcome, the record that it was committed on, and the server's time of the commit. */
export interface Committed<Source = ChannelRecord> {
  record: Source;
  outcome: StoredOutcome;
  at: Date;
}

/** Turns successful outcomes into records. It may be called any number of times for one outcome. */
export type StoreResults = (successes: Committed[]) => Promise<void>;

/** Publishes the outcomes that are committed on these records. */
export function publishOutcomes(
  queue: Queue,
  records: ChannelRecord[],
  storeResults: StoreResults,
): Promise<void> {
  const committed = records.flatMap((record) => {
    const { outcome, committed_at: at } = claimOf(record) ?? {};
    return outcome && at ? { record, outcome, at } : [];
  });
  return publishCommitted(queue, committed, storeResults);
}

/**
 * Stores the result of each outcome, then closes its record's channel. A result inherits its record's revision, so
 * the channel closes only if that is unchanged. If a submission came between, the outcome is published again.
 */
export async function publishCommitted(
  queue: Queue,
  committed: Committed[],
  storeResults: StoreResults,
): Promise<void> {
  if (committed.length === 0) return;
  const { collection, streams } = queue;
  await storeResults(committed.filter(({ outcome }) => !outcome.failure));
  const { matchedCount } = await collection.bulkWrite(closings(queue, committed), { ordered: false });
  await summarizeParentsOf(
    queue,
    committed.map(({ record }) => record),
  );
  streams.notifier.notify(`ready:${queue.name}`, "progress");
  if (matchedCount === committed.length) return;
  streams.notifier.notify("patrol"); // If a record was deleted, the patrol removes its result.
  const left = await collection.find(holding(committed.map(({ record }) => claimRefOf(record)))).toArray();
  await publishOutcomes(queue, left, storeResults);
}

function closings(queue: Queue, committed: Committed[]): AnyBulkWriteOperation<ChannelRecord>[] {
  const stateOf = ({ record, outcome }: Committed) => {
    if (outcome.recipe !== record.next_recipe) return firstState(record.next_recipe);
    return outcome.failure ? Channel.Failed : Channel.Done;
  };
  // One update closes many successes, since it writes nothing in which they differ.
  const groups = groupBy(committed, (item) => {
    const { _id, revision, _is_enable } = item.record;
    return item.outcome.failure ? _id : `${revision} ${_is_enable} ${stateOf(item)}`;
  });
  return [...groups.values()].map((group) => {
    const { revision, _is_enable } = group[0].record;
    const { data, cpu_s, files, failure } = group[0].outcome;
    return {
      updateMany: {
        filter: { ...holding(group.map(({ record }) => claimRefOf(record))), revision, _is_enable },
        update: closing(queue, stateOf(group[0]), failure, failure && { data, cpu_s, files }),
      },
    };
  });
}
