import { z } from "zod";
import { engineNameSchema, keywordsSchema, startSchema } from "./grid-spec.js";
import { modelResultSchema } from "./model-result.js";
import { paramsSchema } from "./params.js";
import { mediumSchema } from "./spectrum.js";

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

/** All that a stage needs to turn a record into the next, named by its content and never changed. */
export const recipeSchema = z.object({
  _id: z.string(),
  engine: engineNameSchema,
  /** The engine's own description of the physics. */
  settings: z.record(z.string(), z.unknown()),
  /** Programs and data. */
  files: z.array(fileRefSchema),
  /** The hash of `files`. */
  runtime: z.string(),
  /** The hash of what decides the result: engine, settings and runtime. */
  physics: z.string(),
  memory_mb: z.number(),
  /** Only in a model recipe: what models share to seed one another, and the values of axes left out. */
  family: z.string().optional(),
  defaults: z.record(z.string(), z.number()).optional(),
  start: startSchema.optional(),
  time_limit_s: z.number().optional(),
});
export type Recipe = z.infer<typeof recipeSchema>;

export const failureSchema = z.object({
  /** A word to group by: a symptom, "no_seed", "spectrum" or "crashed". */
  kind: z.string(),
  reason: z.string(),
  /** The point is tried again when a model converges nearer than this, in scaled axes. */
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

const channelFields = {
  _id: z.string(),
  rec_id: z.string(),
  grid: z.string(),
  _is_enable: z.literal([0, 1]),
  _ch001: z.enum(Channel),
  _ch001_cnt: z.number(),
  _ch001_failure: failureSchema.optional(),
  _ch001_progress: progressSchema.optional(),
  /** The submission that last touched the record. It only rises. */
  revision: z.number(),
  /** The recipe of the next step; null where there is none. */
  next_recipe: z.string().nullable(),
  /** Lower runs first within a grid. */
  order: z.number(),
};

export const GridState = { Active: "active", Paused: "paused", Stopped: "stopped" } as const;

/** A record of `grids`. Its id is its name. */
export const gridRecordSchema = z.object({
  ...channelFields,
  engine: engineNameSchema,
  state: z.enum(GridState),
  priority: z.number(),
  axes: z.array(z.string()),
  /** How many points the grid file gives. */
  points: z.number(),
  model_recipe: z.string(),
  spectrum_recipe: z.string().nullable(),
  /** `GridFile.Source` and `GridFile.Spec`. */
  files: z.array(fileRefSchema),
  submitted_at: z.date(),
});
export type GridRecord = z.infer<typeof gridRecordSchema>;
export const GridFile = { Source: "grid.yaml", Spec: "grid.json" } as const;

const pointFields = {
  ...channelFields,
  /** The axes that the grid names. */
  params: paramsSchema,
  /** `params`, with the defaults of the axes that the grid leaves out. */
  coords: paramsSchema,
  /** The hash of what decides the physics. */
  key: z.string(),
  /** The user's keywords for this point. */
  user_keywords: keywordsSchema,
};

/** A record of `grid_out`: a point that wants a model. */
export const pointRecordSchema = z.object({ ...pointFields, spectrum_recipe: z.string().nullable() });
export type PointRecord = z.infer<typeof pointRecordSchema>;

const resultFields = {
  ...pointFields,
  engine: engineNameSchema,
  /** The recipe that made the record, and the hash of its programs and data. */
  recipe: z.string(),
  runtime: z.string(),
  node: z.string(),
  /** CPU seconds of every attempt; 0 where the result was reused. */
  cpu_s: z.number(),
  /** The grid that computed the result, if another did. */
  reused_from: z.string().optional(),
  finished_at: z.date(),
  files: z.array(fileRefSchema),
};

/** A record of `model_out`. It shares its id with its point. */
export const modelRecordSchema = z.object({
  ...resultFields,
  ...modelResultSchema.shape,
  family: z.string(),
  /** Brought by the user, and not judged here. */
  imported: z.boolean().optional(),
});
export type ModelRecord = z.infer<typeof modelRecordSchema>;

/** A record of `spectrum_out`. */
export const spectrumRecordSchema = z.object({
  ...resultFields,
  model_id: z.string(),
  range: z.tuple([z.number(), z.number()]),
  medium: mediumSchema,
  samples: z.number(),
  convective: z.boolean(),
  imported: z.boolean().optional(),
});
export type SpectrumRecord = z.infer<typeof spectrumRecordSchema>;
export const SpectrumFile = { Spectrum: "spectrum.f64", Scene: "synspec.zip" } as const;
