import { randomUUID } from "node:crypto";
import type { Collection, Document, InferIdType, Sort } from "mongodb";
import { idsOf } from "../batches.js";
import { Channel } from "../records.js";
import { READY } from "./channel.js";

/** Claims the first ready records that match, and returns those that carry the token: a rival may win some. */
export async function claimReady<T extends Document>(
  collection: Collection<T>,
  filter: Document,
  limit: number,
  { channel, sort }: { channel: string; sort: Sort } = { channel: "_ch001", sort: { order: 1 } },
): Promise<{ token: string; ids: InferIdType<T>[] }> {
  const source = collection as unknown as Collection;
  const token = randomUUID();
  const mine = { [`${channel}_claim.token`]: token };
  const ready = { [channel]: READY, _is_enable: 1 };
  const after = `${channel}_after`;
  const due = { $or: [{ [after]: { $exists: false } }, { $expr: { $lte: [`$${after}`, "$$NOW"] } }] };
  const options = { projection: { _id: 1 }, batchSize: limit };
  let records = await source
    .find({ ...filter, ...ready, ...due }, options)
    .sort(sort)
    .limit(limit)
    .toArray();
  if (records.length > 0) {
    const { modifiedCount } = await source.updateMany(
      { _id: idsOf(records), ...ready },
      {
        $set: { [channel]: Channel.Claimed, ...mine },
        $currentDate: { [`${channel}_claim.at`]: true },
        $inc: { [`${channel}_cnt`]: 1 },
      },
      { hint: { _id: 1 } },
    );
    if (modifiedCount < records.length) {
      records = await source.find({ _id: idsOf(records), ...mine }, options).toArray();
    }
  }
  return { token, ids: records.map(({ _id }) => _id as InferIdType<T>) };
}
