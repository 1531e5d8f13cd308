import { z } from "zod";
import { paramFilterSchema, paramsSchema } from "./params.js";
import { mediumSchema } from "./spectrum.js";

export const engineNameSchema = z.enum(["tlusty", "lte"]);
export type EngineName = z.infer<typeof engineNameSchema>;

/** TLUSTY keywords, by upper-case name. */
export const keywordsSchema = z.record(z.string(), z.union([z.number(), z.string()]));
export type Keywords = z.infer<typeof keywordsSchema>;

/** One run of a chain. */
export const stepSchema = z.strictObject({
  name: z.string(),
  lte: z.boolean().default(false),
  lines: z.boolean().default(true),
  keywords: keywordsSchema.default({}),
});
export type Step = z.infer<typeof stepSchema>;

export const startSchema = z.enum(["auto", "cold", "seed"]);

export const modelSpecSchema = z.strictObject({
  atoms: z.enum(["hhe", "hhecno"]).optional(),
  template: z.string().optional(),
  start: startSchema.default("auto"),
  keywords: keywordsSchema.default({}),
  chain: z.array(stepSchema).min(1).optional(),
  /** Mixing-length convection: true, or the mixing length in pressure scale heights. */
  convection: z.union([z.boolean(), z.number().positive()]).default(false),
  /** The wall time that one run of the program may take. */
  time_limit_s: z.number().positive().optional(),
});
export type ModelSpec = z.infer<typeof modelSpecSchema>;

export const spectrumSpecSchema = z.strictObject({
  range: z.tuple([z.number().positive(), z.number().positive()]),
  medium: mediumSchema.default("vacuum"),
  /** The widest spacing of wavelengths, in Å. */
  step: z.number().positive().optional(),
  linelist: z.string().optional(),
  /** The user's own fort.55. */
  template: z.string().optional(),
  /** Trace elements of the spectrum alone, by axis name (logfe). */
  abundances: z.record(z.string(), z.number()).default({}),
});
export type SpectrumSpec = z.infer<typeof spectrumSpecSchema>;

const rangeSchema = z.strictObject({ from: z.number(), to: z.number(), step: z.number() });

/** A grid file, after parsing. */
export const gridSpecSchema = z.strictObject({
  name: z.string(),
  engine: engineNameSchema.default("tlusty"),
  axes: z.record(z.string(), z.union([z.number(), z.array(z.number()), rangeSchema])).optional(),
  points: z.array(paramsSchema).default([]),
  exclude: z.array(paramFilterSchema).default([]),
  priority: z.number().int().default(0),
  model: modelSpecSchema.prefault({}),
  overrides: z.array(z.strictObject({ where: paramFilterSchema, keywords: keywordsSchema })).default([]),
  spectrum: spectrumSpecSchema.optional(),
});
export type GridSpec = z.infer<typeof gridSpecSchema>;
