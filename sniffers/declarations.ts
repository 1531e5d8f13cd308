import { BSON } from "mongodb";
import { z } from "zod";
import { gridNameSchema } from "../shared/domain/grid-spec.js";
import { paramFilterSchema } from "../shared/domain/params.js";
import { STAGE_COLLECTIONS, STAGES } from "../shared/domain/stages.js";
import { FIELD, MAX_CRASHES } from "../shared/queue/channel.js";
import { BATCH } from "../shared/runtime/batches.js";
import { BATCH_LIMIT, STREAM_LIMIT } from "./forward.js";

// These schemas hold the form of each kind of entry in sniffers.yaml. Their checks never echo a value that may be a password.

const seconds = z.number().positive().max(2e6);
const count = z.number().int().positive();
const fieldName = z
  .string()
  .refine((name) => /^[^$\0][^\0]*$/.test(name), { error: "give the name of a field" });

/** A MongoDB query in Extended JSON, which has {$date: …} and {$oid: …}. */
const query = z
  .record(z.string(), z.unknown())
  .default({})
  .transform((filter, context) => {
    try {
      return BSON.EJSON.deserialize(filter);
    } catch (error) {
      context.addIssue({ code: "custom", message: `this is no MongoDB query: ${(error as Error).message}` });
      return z.NEVER;
    }
  });

const common = { enabled: z.boolean().default(true), timeout_s: seconds.default(300) };

const stageSchema = z.strictObject({
  source: z.enum(STAGES.map((stage) => STAGE_COLLECTIONS[stage].source)),
  ...common,
  filter: query,
  batch_size: count.max(BATCH_LIMIT).default(BATCH_LIMIT),
  stream_limit: count.max(STREAM_LIMIT).default(STREAM_LIMIT),
  channel: z.literal(FIELD.state).default(FIELD.state),
});

const patrolSchema = z.strictObject({ source: z.literal("patrol"), ...common });

/** For each axis: the field that holds it, a value for every point, or false to leave it out. */
const fieldsSchema = z
  .record(
    z.string(),
    z.union([z.string().min(1), z.number(), z.literal(false)], {
      error: "a field's name, a number or false",
    }),
  )
  .default({});
export type Fields = z.infer<typeof fieldsSchema>;

const outside = {
  ...common,
  grid: gridNameSchema,
  fields: fieldsSchema,
  batch_size: count.max(BATCH).default(2000),
  stream_limit: count.optional(),
  period_s: seconds.optional(),
};

const fileSchema = z.strictObject({
  source: z.literal("file"),
  ...outside,
  path: z.string().min(1),
  filter: paramFilterSchema.default({}),
  quiet_s: z.number().min(0).max(3600).default(30),
});

const mongo = {
  ...outside,
  url_env: z
    .string()
    .refine((name) => /^[A-Za-z_]\w*$/.test(name), {
      error: "give the name of an environment variable, and put the URL in that variable",
    })
    .optional(),
  database: z
    .string()
    .refine((name) => /^[^\s/\\."$\0]{1,63}$/.test(name), { error: "give a database's name" }),
  collection: fieldName,
  filter: query,
};

const collectionSchema = z.strictObject({
  source: z.literal("collection"),
  ...mongo,
  position: fieldName.default("_id"),
  late_s: seconds.default(600),
});

const channelSchema = z.strictObject({
  source: z.literal("channel"),
  ...mongo,
  channel: z.string().refine((name) => /^_ch\d{3}$/.test(name), { error: "give a channel such as _ch002" }),
  key: fieldName.default("rec_id"),
  max_attempts: count.default(MAX_CRASHES),
});

export type StageDeclaration = z.infer<typeof stageSchema>;
export type FileDeclaration = z.infer<typeof fileSchema>;
export type CollectionDeclaration = z.infer<typeof collectionSchema>;
export type ChannelDeclaration = z.infer<typeof channelSchema>;
export type MongoDeclaration = CollectionDeclaration | ChannelDeclaration;
export type OutsideDeclaration = FileDeclaration | MongoDeclaration;
export type Declaration = StageDeclaration | z.infer<typeof patrolSchema> | OutsideDeclaration;

/** The schema of an entry, by its `source`. */
export const SOURCES: Record<string, z.ZodType<Declaration>> = {
  file: fileSchema,
  collection: collectionSchema,
  channel: channelSchema,
  ...Object.fromEntries(STAGES.map((stage) => [STAGE_COLLECTIONS[stage].source, stageSchema])),
  patrol: patrolSchema,
};
