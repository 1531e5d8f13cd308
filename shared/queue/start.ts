import { randomUUID } from "node:crypto";
import type { Document } from "mongodb";
import { Channel, type ChannelRecord } from "../domain/channel.js";
import { FIELD, IS, progressOf } from "./channel.js";
import { holding, leasedTo, type Queue } from "./queue.js";
import type { ClaimRef } from "./streams.js";
import { withSummary } from "./summary.js";

export interface Lessee {
  _id: string;
  lease_ms: number;
}

/** Opens a lease on each record that is still queued under its entry's token. */
export function startQueued(queue: Queue, claims: ClaimRef[], node: Lessee): Promise<ChannelRecord[]> {
  const ids = claims.map(({ rec_id }) => rec_id);
  return openLeases(queue, ids, holding(claims), node, false);
}

/** Opens a lease for a result that comes late, unless another worker has started on the record or finished it. */
export async function startLate(queue: Queue, id: string, node: Lessee): Promise<ChannelRecord | undefined> {
  const free = { _id: id, $or: [IS.ready, IS.queued, { ...leasedTo([node._id]), ...IS.uncommitted }] };
  return (await withSummary(queue, free, () => openLeases(queue, [id], free, node, true)))[0];
}

async function openLeases(
  queue: Queue,
  ids: string[],
  condition: Document,
  node: Lessee,
  alsoClaims: boolean,
): Promise<ChannelRecord[]> {
  const token = randomUUID();
  const lease: Document = {
    $set: {
      ...(alsoClaims && { [FIELD.state]: Channel.Claimed }),
      [FIELD.token]: token,
      [FIELD.node]: node._id,
      [FIELD.leaseMs]: node.lease_ms,
    },
    $currentDate: { [FIELD.at]: true, [FIELD.startedAt]: true },
    ...(alsoClaims && { $inc: { [FIELD.count]: 1 } }),
  };
  const { modifiedCount } = await queue.collection.updateMany(condition, lease);
  if (modifiedCount === 0) return [];
  const records = await queue.collection
    .find({ _id: { $in: ids }, [FIELD.token]: token }, { batchSize: modifiedCount + 1 })
    .toArray();
  // The new run may replace the checkpoint, and then nothing names its files.
  await queue.dropFiles(records.flatMap((record) => progressOf(record)?.files ?? []));
  return records;
}

/** When the oldest lease that is still open began. */
export async function oldestStart({ collection }: Queue): Promise<Date | undefined> {
  const oldest = await collection.findOne(
    { ...IS.claimed, [FIELD.startedAt]: { $exists: true } },
    { sort: { [FIELD.startedAt]: 1 }, projection: { [FIELD.startedAt]: 1 } },
  );
  return oldest?._ch001_claim?.started_at;
}
