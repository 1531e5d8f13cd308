import { randomUUID } from "node:crypto";
import type { Collection, Document, FindOptions, InferIdType } from "mongodb";
import { Channel } from "../domain/channel.js";
import { idsOf } from "../runtime/batches.js";
import { CHANNEL_INDEX, FIELD, IS } from "./channel.js";
import type { Parents, Queue, Source } from "./queue.js";
import { handBack } from "./release.js";
import { withSummary } from "./summary.js";

const IN_ORDER = { sort: { order: 1 }, hint: CHANNEL_INDEX } as const;

export interface Claimed<Id> {
  token: string;
  ids: Id[];
  /** Matches those of the records that are still claimed under the token. */
  held: Document;
}

/** Claims the first ready records that match. Another process may win some, and those are left out. */
export async function claimReady<T extends Document>(
  source: Source<T>,
  filter: Document,
  limit: number,
  plan: Pick<FindOptions, "sort" | "hint"> = {},
): Promise<Claimed<InferIdType<T>>> {
  const collection = source.collection as unknown as Collection;
  const { field, is } = source.channel;
  const token = randomUUID();
  const mine = { [field.state]: Channel.Claimed, [field.token]: token };
  const ready = { ...is.ready, _is_enable: 1 };
  const due = [{ [field.after]: { $exists: false } }, { $expr: { $lte: [`$${field.after}`, "$$NOW"] } }];
  const options = { projection: { _id: 1 }, limit, batchSize: limit };
  let records = await collection.find({ ...filter, ...ready, $or: due }, { ...options, ...plan }).toArray();
  const held = { _id: idsOf(records), ...mine };
  if (records.length > 0) {
    const { modifiedCount } = await collection.updateMany(
      { _id: held._id, ...ready },
      { $set: mine, $currentDate: { [field.at]: true }, $inc: { [field.count]: 1 } },
      { hint: { _id: 1 } },
    );
    if (modifiedCount < records.length) records = await collection.find(held, options).toArray();
  }
  return { token, held, ids: records.map(({ _id }) => _id as InferIdType<T>) };
}

/** Claims ready records in their `order`, and adds them to the stream. Returns how many. */
export async function enqueue(queue: Queue, filter: Document, limit: number): Promise<number> {
  const { token, ids, held } = await claimReady(queue, filter, limit, IN_ORDER);
  if (ids.length === 0) return 0;
  try {
    // The parents are marked before a worker can see the entries.
    await withSummary(queue, held, async () => {});
    await queue.streams.add(queue.name, token, ids);
  } catch (error) {
    // Without a notification, which would wake the sniffer to fail again at once.
    await withSummary(queue, held, () => handBack(queue, held));
    throw error;
  }
  queue.streams.notifier.notify(`queued:${queue.name}`);
  return ids.length;
}

/** The ids of the first ready parents that match. */
export function readyParents({ collection }: Parents, filter: Document, limit: number): Promise<string[]> {
  return collection
    .find({ ...filter, ...IS.ready, _is_enable: 1 }, { ...IN_ORDER, projection: { _id: 1 }, limit })
    .map(({ _id }) => _id)
    .toArray();
}

/** The grids that have an enabled record in a state. */
export async function gridsWith(
  { collection }: Pick<Queue, "collection">,
  state: "ready" | "failed",
  only?: string,
): Promise<string[]> {
  // One query for each value, because only then can MongoDB skip along the index.
  const values = state === "ready" ? [Channel.Ready, null] : [Channel.Failed];
  const found = await Promise.all(
    values.map((value) => collection.distinct("grid", { [FIELD.state]: value, _is_enable: 1, grid: only })),
  );
  return [...new Set(found.flat())];
}
