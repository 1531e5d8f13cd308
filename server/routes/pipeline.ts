import { z } from "zod";
import {
  listNodes,
  nodeStatusSchema,
  readSnifferLog,
  stageStatuses,
  stageStatusSchema,
} from "../../grids/status/pipeline.js";
import { snifferLogSchema } from "../../shared/domain/records.js";
import { serverTime } from "../../shared/queue/server-time.js";
import { allGridProgress } from "../grid-progress.js";
import { Refusal } from "../refusal.js";
import { DONE, doneSchema, route } from "../route.js";
import type { Services } from "../services.js";
import { limitSchema } from "./grids.js";

const stagesOf = ({ store, recent }: Services) => recent.get(["stages"], () => stageStatuses(store));
const nodesOf = ({ store, recent }: Services) => recent.get(["nodes"], () => listNodes(store));

export const pipelineRoutes = [
  route({
    method: "get",
    path: "/api/streams",
    role: "read",
    summary: "Each stage's stream depth and channel counts",
    answer: z.object({ stages: z.array(stageStatusSchema) }),
    handle: async (call) => ({ stages: await stagesOf(call) }),
  }),
  route({
    method: "get",
    path: "/api/nodes",
    role: "read",
    summary: "The workers of the last week, and what each runs",
    answer: z.object({ nodes: z.array(nodeStatusSchema) }),
    handle: async (call) => ({ nodes: await nodesOf(call) }),
  }),
  route({
    method: "get",
    path: "/api/sniffer-log",
    role: "read",
    summary: "The sniffers' latest passes, newest first",
    query: z.strictObject({
      limit: limitSchema(100, 5000),
      sniffer: z.string().optional(),
      notable: z.stringbool().optional().describe("Only passes that failed or recovered work."),
      until: z.iso
        .datetime()
        .transform((text) => new Date(text))
        .optional()
        .describe("Only passes up to this time."),
    }),
    answer: z.object({ passes: z.array(snifferLogSchema) }),
    handle: async ({ store, query }) => ({ passes: await readSnifferLog(store, query) }),
  }),
  route({
    method: "get",
    path: "/healthz",
    role: "open",
    summary: "Whether MongoDB and Redis answer",
    answer: doneSchema,
    async handle({ store, recent }) {
      // Anyone may ask, so the answer names no host, and a flood of questions makes one probe.
      const silent = await recent.get(["health"], async () => {
        const probes = await Promise.allSettled([serverTime(store), store.streams.length("grid")]);
        return ["MongoDB", "Redis"].filter((_, i) => probes[i]?.status === "rejected");
      });
      if (silent.length > 0) throw new Refusal("unavailable", `No answer from ${silent.join(" and ")}.`);
      return DONE;
    },
  }),
  route({
    method: "get",
    path: "/metrics",
    role: "read",
    summary: "Metrics for Prometheus",
    answer: ["text/plain"],
    async handle(call) {
      const { metricsOf } = await import("../metrics.js");
      const registry = metricsOf(
        ...(await Promise.all([allGridProgress(call), stagesOf(call), nodesOf(call)])),
      );
      call.response.set("Content-Type", registry.contentType).end(await registry.metrics());
    },
  }),
];
