import { randomUUID } from "node:crypto";
import type { Collection, Document, InferIdType } from "mongodb";
import { CHANNEL_INDEX } from "../db/format.js";
import { readBatch } from "../db/read-batch.js";
import { Channel } from "../domain/records.js";
import { idsOf } from "../runtime/batches.js";
import { READY } from "./channel.js";

/** A channel, and how its ready records are found. */
interface Queue {
  channel: string;
  sort?: Document;
  hint?: Document;
}

const OWN: Queue = { channel: "_ch001", sort: { order: 1 }, hint: CHANNEL_INDEX };

/** Claims the first ready records that match, and returns those that carry the token: a rival may win some. */
export async function claimReady<T extends Document>(
  collection: Collection<T>,
  filter: Document,
  limit: number,
  { channel, ...plan } = OWN,
): Promise<{ token: string; ids: InferIdType<T>[] }> {
  const source = collection as unknown as Collection;
  const token = randomUUID();
  const mine = { [`${channel}_claim.token`]: token };
  const ready = { [channel]: READY, _is_enable: 1 };
  const after = `${channel}_after`;
  const due = { $or: [{ [after]: { $exists: false } }, { $expr: { $lte: [`$${after}`, "$$NOW"] } }] };
  const projection = { _id: 1 };
  const wanted = { ...filter, ...ready, ...due };
  let records = await readBatch(source, { filter: wanted, projection, limit, ...plan });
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
      records = await readBatch(source, { filter: { _id: idsOf(records), ...mine }, projection, limit });
    }
  }
  return { token, ids: records.map(({ _id }) => _id as InferIdType<T>) };
}
