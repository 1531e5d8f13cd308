// The stored form of a record in a queue. Read and write its `_ch001` fields through shared/queue/.
import { z } from "zod";

/** A file in GridFS, under the name that its record gives it. */
export const fileRefSchema = z.object({
  name: z.string(),
  id: z.string(),
  length: z.number(),
  sha256: z.string(),
});
export type FileRef = z.infer<typeof fileRefSchema>;

/** The state of a record's next step. */
export const Channel = { Ready: 0, Claimed: 1, Done: 2, Failed: 3 } as const;
export type ChannelState = (typeof Channel)[keyof typeof Channel];

export const failureSchema = z.object({
  /** A word to group by: a symptom, "no_seed", "spectrum" or "crashed". */
  kind: z.string(),
  reason: z.string(),
  /** The point is tried again when a model converges nearer than this, in safe steps. */
  retry_within: z.number().optional(),
});
export type Failure = z.infer<typeof failureSchema>;

/** What a stage has kept of unfinished or failed work on a record. */
export const progressSchema = z.object({
  data: z.record(z.string(), z.unknown()),
  cpu_s: z.number(),
  files: z.array(fileRefSchema),
});
export type Progress = z.infer<typeof progressSchema>;

/** What a stage made of a record, with its files stored. */
export const storedOutcomeSchema = progressSchema.extend({
  recipe: z.string(),
  node: z.string(),
  failure: failureSchema.optional(),
});
export type StoredOutcome = z.infer<typeof storedOutcomeSchema>;

/** A claim is queued until it has a node, running until it has an outcome, and then only waits to be published. */
const claimSchema = z.object({
  token: z.string(),
  /** When it was made or last renewed. All times here are the server's. */
  at: z.date(),
  node: z.string().optional(),
  started_at: z.date().optional(),
  lease_ms: z.number().optional(),
  /** When the patrol first found the lease run out. */
  overdue_at: z.date().optional(),
  outcome: storedOutcomeSchema.optional(),
  committed_at: z.date().optional(),
  /** Why the outcome could not be stored, at the last try. */
  publish_error: z.string().optional(),
});

export const channelFields = {
  _id: z.string(),
  rec_id: z.string(),
  grid: z.string(),
  _is_enable: z.literal([0, 1]),
  _ch001: z.enum(Channel),
  _ch001_cnt: z.number(),
  _ch001_claim: claimSchema.optional(),
  /** How many runs ended in a crash. A model that does not converge is no crash. */
  _ch001_attempts: z.number().optional(),
  /** A ready record is not claimed before this time. */
  _ch001_after: z.date().optional(),
  _ch001_failure: failureSchema.optional(),
  _ch001_progress: progressSchema.optional(),
  /** The number of the last submission that changed the record. It never falls. */
  revision: z.number(),
  /** The recipe of the next step; null where there is none. */
  next_recipe: z.string().nullable(),
  /** Lower runs first within a grid. */
  order: z.number(),
};

/** What every record on a channel has. */
export type ChannelRecord = z.infer<z.ZodObject<typeof channelFields>>;
