/*
 * The records of a queue may have parents in another collection, many records to one parent. No worker claims a
 * parent. Its channel sums up those of its current records: ready if any is ready, else claimed if any is claimed,
 * else failed if any has failed, else done.
 */
import type { AnyBulkWriteOperation, Document } from "mongodb";
import { Channel, type ChannelRecord } from "../domain/channel.js";
import { groupBy, inBatches } from "../runtime/batches.js";
import { FIELD, failureOf, firstState, IS, STATE_FIELDS } from "./channel.js";
import type { Parents, Queue } from "./queue.js";

const PRECEDENCE = [Channel.Ready, Channel.Claimed, Channel.Failed, Channel.Done];
const FIELDS = { ...STATE_FIELDS, revision: 1, next_recipe: 1 };

/** Makes a move on the records that match, and then brings their parents' channels up to date. */
export async function withSummary<T>(queue: Queue, filter: Document, move: () => Promise<T>): Promise<T> {
  const { parents } = queue;
  const records = parents
    ? await queue.collection.find(filter, { projection: { [parents.link]: 1 } }).toArray()
    : [];
  const result = await move();
  await summarizeParentsOf(queue, records);
  return result;
}

export async function summarizeParentsOf(queue: Queue, records: ChannelRecord[]): Promise<void> {
  const { parents } = queue;
  if (parents)
    await summarize(
      queue,
      records.map((record) => parentOf(parents, record)),
    );
}

export async function summarize({ collection, parents }: Queue, parentIds: string[]): Promise<void> {
  if (!parents) return;
  for await (let ids of inBatches(new Set(parentIds))) {
    // Two processes may write in either order. Each reads again after it has written, so the last write is right.
    while (ids.length > 0) ids = await writeSummaries(collection, parents, ids);
  }
}

/** Corrects the parents that a process left claimed when it died between a move and its summary. */
export async function summarizeClaimed(queue: Queue): Promise<void> {
  if (queue.parents) await summarize(queue, await queue.parents.collection.distinct("_id", IS.claimed));
}

/** Returns the ids of the parents that were out of date. */
async function writeSummaries(
  collection: Queue["collection"],
  parents: Parents,
  ids: string[],
): Promise<string[]> {
  const [stored, records] = await Promise.all([
    parents.collection.find({ _id: { $in: ids } }, { projection: FIELDS }).toArray(),
    collection
      .find({ [parents.link]: { $in: ids } }, { projection: { ...FIELDS, _is_enable: 1, [parents.link]: 1 } })
      .toArray(),
  ]);
  const byParent = groupBy(records, (record) => parentOf(parents, record));
  const changes = stored.flatMap((parent) => {
    const current = (byParent.get(parent._id) ?? [])
      .filter((record) => record._is_enable === 1 && record.revision >= parent.revision)
      .sort((a, b) => rank(a) - rank(b) || (a._id < b._id ? -1 : 1));
    const [first] = current;
    const state = first ? (first._ch001 ?? Channel.Ready) : firstState(parent.next_recipe);
    const failure = first && state === Channel.Failed ? failureOf(first) : undefined;
    const isRight = parent._ch001 === state && failureOf(parent)?.reason === failure?.reason;
    return isRight ? [] : { _id: parent._id, state, failure };
  });
  if (changes.length === 0) return [];
  const groups = groupBy(changes, ({ _id, state, failure }) => (failure ? _id : state));
  const updates = [...groups.values()].map((group): AnyBulkWriteOperation<ChannelRecord> => {
    const { state, failure } = group[0];
    const counts = { $and: [state !== Channel.Ready, { $ne: [`$${FIELD.state}`, state] }] };
    const $set = {
      [FIELD.state]: state,
      [FIELD.count]: { $add: [{ $ifNull: [`$${FIELD.count}`, 0] }, { $cond: [counts, 1, 0] }] },
      [FIELD.failure]: failure ? { $literal: failure } : "$$REMOVE",
    };
    return { updateMany: { filter: { _id: { $in: group.map(({ _id }) => _id) } }, update: [{ $set }] } };
  });
  await parents.collection.bulkWrite(updates, { ordered: false });
  return changes.map(({ _id }) => _id);
}

function rank(record: ChannelRecord): number {
  return PRECEDENCE.indexOf(record._ch001);
}

function parentOf({ link }: Parents, record: Document): string {
  return record[link];
}
