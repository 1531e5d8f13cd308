import { randomUUID } from "node:crypto";
import type { Document } from "mongodb";
import { readBatch } from "../db/read-batch.js";
import type { Store } from "../db/store.js";
import { Channel, type ChannelRecord, type NodeReport } from "../domain/records.js";
import type { StageName } from "../domain/stages.js";
import { holding, QUEUED, READY, sourceOf, UNCOMMITTED } from "./channel.js";
import type { Hint } from "./streams.js";

export type Lessee = Pick<NodeReport, "_id" | "lease_ms">;

/** Opens a lease on each record that is still queued under its entry's token. */
export function startQueued(
  store: Store,
  stage: StageName,
  hints: Hint[],
  node: Lessee,
): Promise<ChannelRecord[]> {
  const ids = hints.map(({ rec_id }) => rec_id);
  return openLeases(store, stage, ids, holding(hints), node, false);
}

/** Opens a lease for a result that comes late, unless another worker has started on the record or finished it. */
export async function startLate(
  store: Store,
  stage: StageName,
  id: string,
  node: Lessee,
): Promise<ChannelRecord | undefined> {
  const [record] = await openLeases(
    store,
    stage,
    [id],
    { _id: id, $or: [{ _ch001: READY }, QUEUED, { "_ch001_claim.node": node._id, ...UNCOMMITTED }] },
    node,
    true,
  );
  return record;
}

async function openLeases(
  store: Store,
  stage: StageName,
  ids: string[],
  condition: Document,
  node: Lessee,
  alsoClaims: boolean,
): Promise<ChannelRecord[]> {
  const source = sourceOf(store, stage);
  const token = randomUUID();
  const { modifiedCount } = await source.updateMany(condition, {
    $set: {
      ...(alsoClaims && { _ch001: Channel.Claimed }),
      "_ch001_claim.token": token,
      "_ch001_claim.node": node._id,
      "_ch001_claim.lease_ms": node.lease_ms,
    },
    $currentDate: { "_ch001_claim.at": true, "_ch001_claim.started_at": true },
    ...(alsoClaims && { $inc: { _ch001_cnt: 1 } }),
  });
  const records: ChannelRecord[] = [];
  // Records with long checkpoints may not fit one reply.
  while (records.length < modifiedCount) {
    const filter = { _id: { $in: ids, $gt: records.at(-1)?._id ?? "" }, "_ch001_claim.token": token };
    const more = await readBatch(source, { filter, sort: { _id: 1 }, limit: modifiedCount });
    if (more.length === 0) break;
    records.push(...more);
  }
  // This lease may replace the checkpoint, and leave its files unnamed.
  await store.files.markUnreferenced(
    records.flatMap((record) => record._ch001_progress?.files.map(({ id }) => id) ?? []),
  );
  return records;
}
