import { z } from "zod";
import { keyOf } from "./digest.js";

export const stageNameSchema = z.enum(["grid", "model", "spectrum"]);
export type StageName = z.infer<typeof stageNameSchema>;
export const STAGES = stageNameSchema.options;

/** For each stage: the collection whose ready records it takes, and the one that it writes. */
export const ROUTES = {
  grid: { source: "grids", output: "grid_out" },
  model: { source: "grid_out", output: "model_out" },
  spectrum: { source: "model_out", output: "spectrum_out" },
} as const;

/** There is one record per grid and key. */
export function recordId(grid: string, key: string): string {
  return keyOf(grid, key);
}

export function spectrumKey(modelKey: string, spectrumPhysics: string): string {
  return keyOf(modelKey, spectrumPhysics);
}

/** A worker's right to run one record. Every update that it makes is conditional on the token. */
export interface Claim {
  stage: StageName;
  rec_id: string;
  token: string;
}
