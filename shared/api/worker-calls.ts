import { z } from "zod";
import { gridNameSchema } from "../domain/grid-spec.js";
import { AXES, paramsSchema } from "../domain/params.js";
import {
  fileRefSchema,
  gridPointSchema,
  neighbourSchema,
  nodeReportSchema,
  progressSchema,
  recipeSchema,
  storedOutcomeSchema,
} from "../domain/records.js";
import { stageNameSchema } from "../domain/stages.js";
import { sha256Schema } from "./schemas.js";

// The requests of a remote worker. Their values go into queries and records, so every key is checked.

const id = z.string().max(300);
const milliseconds = z.number().min(0).max(2e9);
export const claimSchema = z.object({ stage: stageNameSchema, rec_id: id, token: id });
const claim = claimSchema;
const lessee = z.object({ _id: id, lease_ms: milliseconds });
const params = paramsSchema.refine((point) => Object.keys(point).every((axis) => AXES.includes(axis)), {
  error: "only axes may be named",
});

export const storedFileSchema = fileRefSchema.extend({
  name: id,
  id: z.string().regex(/^[0-9a-f]{24}$/),
  sha256: sha256Schema,
});

/** A result's fields are spread into its record, where those that begin with "_" are the channels'. */
const work = {
  data: z.record(z.string().regex(/^[a-z]\w*$/i), z.unknown()),
  files: z.array(storedFileSchema),
};

const assignment = z.object({ claim, record: z.looseObject({}) });
const held = z.object({ held: z.boolean() });
const nothing = z.object({});
const unanswered = z.boolean().describe("The answer to a take may have been lost, and work with it.");

/** Each is a POST to /api/worker/NAME. */
export const WORKER_CALLS = {
  heartbeat: {
    summary: "Report a node and renew its leases",
    body: z.object({ report: nodeReportSchema.extend(lessee.shape), claims: z.array(claim) }),
    answer: z.object({ lost: z.array(claim) }),
  },
  leave: {
    summary: "Say that a node has ended",
    body: z.object({ node: id, unanswered, died: z.boolean().optional() }),
    answer: nothing,
  },
  take: {
    summary: "Start queued work, waiting a while if there is none",
    body: z.object({
      node: lessee,
      stages: z.array(stageNameSchema).max(3),
      count: z.number().int().min(1),
      wait_ms: milliseconds,
    }),
    answer: z.object({ assignments: z.array(assignment) }),
  },
  "take-late": {
    summary: "Start a record again, for a result whose lease was lost",
    body: z.object({ node: lessee, stage: stageNameSchema, rec_id: id }),
    answer: z.object({ assignment: assignment.optional() }),
  },
  recipe: {
    summary: "Read a recipe of a claimed record",
    body: z.object({ claim, id }),
    answer: recipeSchema,
  },
  "usual-wall": {
    summary: "How long work like the claimed record's usually takes",
    body: z.object({ claim }),
    answer: z.object({ wall_s: z.number() }),
  },
  save: {
    summary: "Keep a checkpoint",
    body: z.object({ claim, progress: progressSchema.extend(work) }),
    answer: held,
  },
  commit: {
    summary: "Record an outcome",
    body: z.object({ claim, outcome: storedOutcomeSchema.extend(work) }),
    answer: held,
  },
  release: {
    summary: "Hand work back",
    body: z.object({
      claim,
      how: z.object({ crash: z.string().optional(), backoffMs: milliseconds.optional() }),
    }),
    answer: nothing,
  },
  nearest: {
    summary: "Find the models nearest to a point",
    body: z.object({ claim, family: id, coords: params, count: z.number().int().min(1).max(10_000) }),
    answer: z.object({ models: z.array(neighbourSchema) }),
  },
  "add-points": {
    summary: "Store points of a grid",
    body: z.object({
      claim,
      grid: gridNameSchema,
      revision: z.number(),
      points: z.array(gridPointSchema.extend({ params })),
    }),
    answer: z.object({ wanted: z.boolean() }),
  },
} as const;

export type WorkerCall = keyof typeof WORKER_CALLS;
export type WorkerBody<Name extends WorkerCall> = z.infer<(typeof WORKER_CALLS)[Name]["body"]>;
export type WorkerAnswer<Name extends WorkerCall> = z.infer<(typeof WORKER_CALLS)[Name]["answer"]>;
