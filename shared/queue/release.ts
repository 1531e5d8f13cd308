import type { Document, Filter } from "mongodb";
import { Channel } from "../domain/channel.js";
import { inBatches } from "../runtime/batches.js";
import { IS } from "./channel.js";
import { claimKey, findClaims, holding, type Queue, type Source } from "./queue.js";
import { withSummary } from "./summary.js";

export interface Release {
  /** What went wrong, if this counts as a crash of the record. */
  crash?: string | undefined;
  backoffMs?: number | undefined;
}

/** Makes the claimed records that match ready again, or failed at their last crash. One with an outcome stays. */
export async function handBack<T extends Document>(
  { collection, channel: { field, is }, maxCrashes, reader }: Source<T>,
  condition: Document,
  { crash, backoffMs }: Release = {},
  free: unknown = Channel.Ready,
): Promise<number> {
  const plus = (path: string, amount: unknown) => ({ $add: [{ $ifNull: [`$${path}`, 0] }, amount] });
  const crashes = plus(field.crashes, 1);
  const ifLast = (then: unknown, otherwise: unknown = "$$REMOVE") => ({
    $cond: [{ $gte: [crashes, maxCrashes] }, { $literal: then }, otherwise],
  });
  const failure = { kind: "crashed", reason: `Given up after ${maxCrashes} crashes. The last: ${crash}` };
  const state =
    crash === undefined
      ? { [field.state]: free }
      : {
          [field.state]: ifLast(Channel.Failed, free),
          [field.count]: plus(field.count, ifLast(1, 0)),
          [field.crashes]: crashes,
          [field.failure]: ifLast(failure),
          ...(reader && { [field.reader]: ifLast(reader) }),
        };
  const after = backoffMs ? { $add: ["$$NOW", backoffMs] } : "$$REMOVE";
  const filter = { ...condition, ...is.claimed, ...is.uncommitted } as Filter<T>;
  const update = [{ $set: { ...state, [field.claim]: "$$REMOVE", [field.after]: after } }];
  return (await collection.updateMany(filter, update)).modifiedCount;
}

/** A submission may have removed the next step while the record was claimed. */
const READY_OR_DONE = { $cond: [{ $eq: ["$next_recipe", null] }, Channel.Done, Channel.Ready] };

export async function releaseClaims(queue: Queue, condition: Document, how: Release = {}): Promise<number> {
  const count = await withSummary(queue, { ...condition, ...IS.claimed }, () =>
    handBack(queue, condition, how, READY_OR_DONE),
  );
  if (count > 0) queue.streams.notifier.notify(`ready:${queue.name}`, "progress");
  return count;
}

/** Releases the matching records that no worker has started, and removes their entries from the stream. */
export async function unqueue(queue: Queue, filter: Document): Promise<void> {
  const released = new Set<string>();
  for await (const claims of inBatches(findClaims(queue, { ...IS.queued, ...filter }))) {
    await releaseClaims(queue, holding(claims));
    for (const claim of claims) released.add(claimKey(claim));
  }
  if (released.size === 0) return;
  try {
    for await (const entries of queue.streams.scan(queue.name)) {
      const stale = entries.filter((entry) => released.has(claimKey(entry)));
      await queue.streams.remove(
        queue.name,
        stale.map(({ id }) => id),
      );
    }
  } catch {
    // The entries' tokens are void, so a worker that reads one drops it.
  }
}
