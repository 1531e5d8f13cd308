import type { Document } from "mongodb";
import { z } from "zod";
import { ONLINE } from "../../shared/db/nodes.js";
import type { Store } from "../../shared/db/store.js";
import { nodeRecordSchema, type SnifferLog } from "../../shared/domain/records.js";
import { STAGE_COLLECTIONS, STAGES, type StageName, stageNameSchema } from "../../shared/domain/stages.js";
import { FIELD, IS } from "../../shared/queue/channel.js";
import { groupBy } from "../../shared/runtime/batches.js";
import { stepStateSchema } from "./provenance.js";

const MOST_NODES = 2000;

export const stageStatusSchema = z.object({
  stage: stageNameSchema,
  source: z.string(),
  queue: z.string().describe("The collection whose records the workers claim."),
  stream: z.string(),
  output: z.string(),
  depth: z.number().nullable().describe("Entries in the stream; null while Redis is out of reach."),
  channel: z.record(stepStateSchema, z.number()).describe("The queue's current records, by state."),
});
export type StageStatus = z.infer<typeof stageStatusSchema>;

export const nodeStatusSchema = nodeRecordSchema.extend({ online: z.boolean() });
export type NodeStatus = z.infer<typeof nodeStatusSchema>;

export function stageStatuses(store: Store): Promise<StageStatus[]> {
  const statuses = STAGES.map(async (stage) => {
    const count = (state: Document) =>
      store.queues[stage].collection.countDocuments({ ...state, _is_enable: 1 });
    const [depth, waiting, queued, running, done, failed] = await Promise.all([
      store.streams.length(stage).catch(() => null),
      count(IS.ready),
      count(IS.queued),
      count(IS.running),
      count(IS.done),
      count(IS.failed),
    ]);
    const channel = { waiting, queued, running, done, failed };
    return { stage, ...STAGE_COLLECTIONS[stage], stream: store.streams.name(stage), depth, channel };
  });
  return Promise.all(statuses);
}

/** Those online first, then the last seen. */
export async function listNodes(store: Store): Promise<NodeStatus[]> {
  const [nodes, ...claims] = await Promise.all([
    store.nodes
      .aggregate<NodeStatus>([
        { $set: { online: ONLINE } },
        { $sort: { online: -1, seen_at: -1 } },
        { $limit: MOST_NODES },
      ])
      .toArray(),
    ...STAGES.map((stage) => runningWork(store, stage)),
  ]);
  // A node's own list is as old as its last heartbeat, and most runs are shorter than that.
  const work = groupBy(claims.flat(), ({ node }) => node);
  return nodes.map((node) => ({
    ...node,
    running: work.get(node._id)?.map(({ node: _node, ...job }) => job) ?? [],
  }));
}

function runningWork(store: Store, stage: StageName) {
  return store.queues[stage].collection
    .aggregate<NodeStatus["running"][number] & { node: string }>([
      { $match: IS.running },
      { $project: { _id: 0, stage, grid: 1, rec_id: 1, params: 1, node: `$${FIELD.node}` } },
    ])
    .toArray();
}

export interface LogQuery {
  limit: number;
  sniffer?: string | undefined;
  /** Leaves out the routine passes. */
  notable?: boolean | undefined;
  /** Leaves out the passes after this time. */
  until?: Date | undefined;
}

/** The latest passes, newest first. */
export function readSnifferLog(
  store: Store,
  { limit, sniffer, notable, until }: LogQuery,
): Promise<SnifferLog[]> {
  const filter = {
    ...(sniffer !== undefined && { sniffer }),
    ...(notable && { notable }),
    ...(until && { at: { $lte: until } }),
  };
  return store.snifferLog
    .find(filter, { projection: { _id: 0 } })
    .sort({ $natural: -1 })
    .limit(limit)
    .toArray();
}
