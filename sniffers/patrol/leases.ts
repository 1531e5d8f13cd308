import type { Document } from "mongodb";
import { ONLINE } from "../../shared/db/nodes.js";
import type { Store } from "../../shared/db/store.js";
import { leasedTo, type Queue } from "../../shared/queue/queue.js";
import { lessees, overdueBefore } from "../../shared/queue/recover.js";
import { releaseClaims } from "../../shared/queue/release.js";

const CRASH = "its worker died or fell silent while running it (out of memory, perhaps).";

/** Releases the leases that were marked overdue before a time, and those of nodes that have left. */
export async function takeBackLeases(store: Store, queue: Queue, before: Date): Promise<number> {
  const holders = await lessees(queue);
  if (holders.length === 0) return 0;
  const ofNodes = async (filter: Document) =>
    leasedTo(
      await store.nodes
        .find({ _id: { $in: holders }, ...filter }, { projection: { _id: 1 } })
        .map(({ _id }) => _id)
        .toArray(),
    );
  const overdue = overdueBefore(before);
  // A node that is online and does not renew a lease never received it, so the record spends no attempt.
  const free = await releaseClaims(queue, { ...overdue, ...(await ofNodes({ $expr: ONLINE })) });
  const dead = { $or: [overdue, await ofNodes({ left: true })] };
  return free + (await releaseClaims(queue, dead, { crash: CRASH }));
}
