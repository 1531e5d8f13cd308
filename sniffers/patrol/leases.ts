import type { Document } from "mongodb";
import { ONLINE } from "../../shared/db/nodes.js";
import type { Store } from "../../shared/db/store.js";
import { formatParams, type Params } from "../../shared/domain/params.js";
import { claimOf, IS } from "../../shared/queue/channel.js";
import { leasedTo, type Queue } from "../../shared/queue/queue.js";
import { lessees, overdueBefore } from "../../shared/queue/recover.js";
import { releaseClaims } from "../../shared/queue/release.js";

const CRASH = "its worker died or fell silent while running it (out of memory, perhaps).";

/** The log names no more leases than this for a stage. */
const MOST_NAMED = 5;

/**
 * Releases the leases that were marked overdue before a time, and those of nodes that have left. Returns how many,
 * and names the first few.
 */
export async function takeBackLeases(store: Store, queue: Queue, before: Date) {
  const holders = await lessees(queue);
  if (holders.length === 0) return { count: 0, named: [] };
  const ofNodes = async (filter: Document) =>
    leasedTo(
      await store.nodes
        .find({ _id: { $in: holders }, ...filter }, { projection: { _id: 1 } })
        .map(({ _id }) => _id)
        .toArray(),
    );
  const overdue = overdueBefore(before);
  const lost = { $or: [overdue, await ofNodes({ left: true })] };
  const examples = await queue.collection
    .find({ ...lost, ...IS.running, ...IS.uncommitted })
    .limit(MOST_NAMED)
    .toArray();
  // A node that is online and does not renew a lease never received it, so that counts as no crash.
  const free = await releaseClaims(queue, { ...overdue, ...(await ofNodes({ $expr: ONLINE })) });
  const count = free + (await releaseClaims(queue, lost, { crash: CRASH }));
  const named = examples.map((record) => {
    const point = "params" in record ? ` ${formatParams(record.params as Params)}` : "";
    return `the ${queue.name} of ${record.grid}${point} on ${claimOf(record)?.node}`;
  });
  return { count, named: count > 0 ? named : [] };
}
