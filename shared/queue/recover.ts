// What the patrol does about claims that a dead process left.
import type { Document } from "mongodb";
import { inBatches } from "../runtime/batches.js";
import { messageOf } from "../runtime/errors.js";
import { CHANNEL, FIELD, IS, type NamedChannel } from "./channel.js";
import { isolating } from "./isolate.js";
import { publishOutcomes, type StoreResults } from "./publish.js";
import { claimKey, claimRefOf, findClaims, holding, type Queue } from "./queue.js";
import { releaseClaims } from "./release.js";
import type { ClaimRef } from "./streams.js";

/** Matches claims that were made or last renewed longer ago than `ms`, a number or an expression. */
export function olderThan({ field, is }: NamedChannel, ms: number | Document | string): Document {
  const deadline = { $add: [`$${field.at}`, ms] };
  return { ...is.claimed, [field.token]: { $exists: true }, $expr: { $lt: [deadline, "$$NOW"] } };
}

/** Matches running records whose lease has not been renewed for this many times its length. */
export function unrenewedFor(leases: number): Document {
  return { ...IS.running, ...olderThan(CHANNEL, { $multiply: [leases, `$${FIELD.leaseMs}`] }) };
}

/** An expired lease is first only marked, because its worker may be alive and about to renew it after an outage. */
export async function markOverdue({ collection }: Queue): Promise<number> {
  const expired = { ...unrenewedFor(1), ...IS.uncommitted, [FIELD.overdueAt]: { $exists: false } };
  const mark: Document = { $currentDate: { [FIELD.overdueAt]: true } };
  return (await collection.updateMany(expired, mark)).modifiedCount;
}

export function overdueBefore(time: Date): Document {
  return { [FIELD.overdueAt]: { $lt: time } };
}

/** The nodes that have a lease on some record. */
export function lessees({ collection }: Queue): Promise<string[]> {
  return collection.distinct(FIELD.node, IS.claimed);
}

/** Publishes the outcomes that were committed before a time. One that cannot be stored gets its error noted. */
export async function publishLeft(queue: Queue, before: Date, storeResults: StoreResults): Promise<number> {
  const left = queue.collection.find({ ...IS.claimed, [FIELD.committedAt]: { $lt: before } });
  let count = 0;
  for await (const batch of inBatches(left, 1000)) {
    const results = await isolating(batch, async (records) => {
      await publishOutcomes(queue, records, storeResults);
      return records.map(() => true);
    });
    for (const [i, record] of batch.entries()) {
      if (results[i] === true) count++;
      else {
        const note = { $set: { [FIELD.publishError]: messageOf(results[i]) } };
        await queue.collection.updateOne(holding([claimRefOf(record)]), note);
      }
    }
  }
  return count;
}

/** Drops the outcomes that could not be stored. That counts as a crash. */
export async function discardUnpublishable(queue: Queue): Promise<void> {
  await queue.collection.updateMany(IS.unpublishable, {
    $unset: { [FIELD.outcome]: "", [FIELD.committedAt]: "" },
  });
  await releaseClaims(queue, IS.unpublishable, { crash: "its result could not be stored." });
}

/** The claims, made before a time, for which the stream has no entry. */
export async function unqueued(queue: Queue, before: Date): Promise<Map<string, ClaimRef>> {
  const queued = await findClaims(queue, { ...IS.queued, [FIELD.at]: { $lt: before } }).toArray();
  const missing = new Map(queued.map((claim) => [claimKey(claim), claim]));
  if (missing.size === 0) return missing;
  for await (const entries of queue.streams.scan(queue.name)) {
    for (const entry of entries) missing.delete(claimKey(entry));
  }
  return missing;
}

/** Releases the claims that have no entry. This alone refills a Redis that lost its data. */
export async function releaseUnqueued(queue: Queue, before: Date): Promise<number> {
  let count = 0;
  for await (const batch of inBatches((await unqueued(queue, before)).values()))
    count += await releaseClaims(queue, holding(batch));
  return count;
}
