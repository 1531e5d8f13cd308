import type { Document } from "mongodb";
import { z } from "zod";
import { ONLINE } from "../../shared/db/nodes.js";
import type { Store } from "../../shared/db/store.js";
import { nodeRecordSchema, type SnifferLog } from "../../shared/domain/records.js";
import { ROUTES, STAGES, stageNameSchema } from "../../shared/domain/stages.js";
import { IS } from "../../shared/queue/channel.js";
import { stepStateSchema } from "./provenance.js";

const MOST_NODES = 2000;

export const stageOverviewSchema = z.object({
  stage: stageNameSchema,
  source: z.string(),
  queue: z.string().describe("The collection whose records the workers claim."),
  stream: z.string(),
  output: z.string(),
  depth: z.number().nullable().describe("Entries in the stream; null while Redis is out of reach."),
  channel: z.record(stepStateSchema, z.number()).describe("The queue's current records, by state."),
});
export type StageOverview = z.infer<typeof stageOverviewSchema>;

export const nodeStatusSchema = nodeRecordSchema.extend({ online: z.boolean() });
export type NodeStatus = z.infer<typeof nodeStatusSchema>;

export function stageOverviews(store: Store): Promise<StageOverview[]> {
  const overviews = STAGES.map(async (stage) => {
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
    return { stage, ...ROUTES[stage], stream: store.streams.name(stage), depth, channel };
  });
  return Promise.all(overviews);
}

/** Those online first, then the last seen. */
export function listNodes(store: Store): Promise<NodeStatus[]> {
  return store.nodes
    .aggregate<NodeStatus>([
      { $set: { online: ONLINE } },
      { $sort: { online: -1, seen_at: -1 } },
      { $limit: MOST_NODES },
    ])
    .toArray();
}

/** The latest passes, newest first. */
export function readSnifferLog(store: Store, limit: number, sniffer?: string): Promise<SnifferLog[]> {
  return store.snifferLog
    .find(sniffer === undefined ? {} : { sniffer }, { projection: { _id: 0 } })
    .sort({ $natural: -1 })
    .limit(limit)
    .toArray();
}
