import { randomUUID } from "node:crypto";
import type { Collection, Document } from "mongodb";
import { idsOf } from "../batches.js";
import { Channel, type ChannelRecord } from "../records.js";
import { READY } from "./channel.js";

/** Claims the first ready records that match, and returns those that carry the token: a rival may win some. */
export async function claimReady(
  source: Collection<ChannelRecord>,
  filter: Document,
  limit: number,
): Promise<{ token: string; ids: string[] }> {
  const token = randomUUID();
  const ready = { _ch001: READY, _is_enable: 1 as const };
  const due = {
    $or: [{ _ch001_after: { $exists: false } }, { $expr: { $lte: ["$_ch001_after", "$$NOW"] } }],
  };
  const options = { projection: { _id: 1 }, batchSize: limit };
  let records = await source
    .find({ ...filter, ...ready, ...due }, options)
    .sort({ order: 1 })
    .limit(limit)
    .toArray();
  if (records.length > 0) {
    const { modifiedCount } = await source.updateMany(
      { _id: idsOf(records), ...ready },
      {
        $set: { _ch001: Channel.Claimed, "_ch001_claim.token": token },
        $currentDate: { "_ch001_claim.at": true },
        $inc: { _ch001_cnt: 1 },
      },
      { hint: { _id: 1 } },
    );
    if (modifiedCount < records.length) {
      records = await source.find({ _id: idsOf(records), "_ch001_claim.token": token }, options).toArray();
    }
  }
  return { token, ids: records.map(({ _id }) => _id) };
}
