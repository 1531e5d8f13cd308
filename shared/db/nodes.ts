import type { NodeRecord, NodeReport } from "../domain/records.js";
import type { StageName } from "../domain/stages.js";
import type { Store } from "./store.js";

/** By the server's clock, a node is online until it leaves or a lease passes without a heartbeat. */
export const ONLINE = { $and: [{ $not: "$left" }, { $gt: [{ $add: ["$seen_at", "$lease_ms"] }, "$$NOW"] }] };

export async function recordHeartbeat(store: Store, { _id, ...report }: NodeReport): Promise<void> {
  await store.nodes.updateOne(
    { _id },
    {
      $set: { ...report, left: false, died: false, redis: store.streams.report },
      $currentDate: { seen_at: true },
    },
    { upsert: true },
  );
}

/** The patrol then releases the node's leases at once. */
export async function recordDeparture(store: Store, node: string, died = false): Promise<void> {
  await store.nodes.updateOne({ _id: node, left: false }, { $set: { left: true, died, running: [] } });
  store.streams.notifier.notify("patrol");
}

/** Every sniffer pass asks this, so `running` is cut to its first item: enough to tell busy from idle. */
export function onlineNodes(store: Store, stage?: StageName): Promise<NodeRecord[]> {
  return store.nodes
    .find(
      { left: false, $expr: ONLINE, ...(stage && { stages: stage }) },
      { projection: { running: { $slice: 1 } } },
    )
    .toArray();
}

/** Why none of the nodes that serve a stage can take a grid's work; undefined if one can, or there are none. */
export function whyNoneFits(nodes: NodeRecord[], stage: StageName, grid: string): string | undefined {
  const reasons = nodes
    .filter((node) => node.stages.includes(stage))
    .map(
      (node) =>
        node.out_of_service ??
        node.refused.find((work) => work.stage === stage && work.grid === grid)?.reason,
    );
  return reasons.includes(undefined) ? undefined : reasons[0];
}
