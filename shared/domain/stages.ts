import { z } from "zod";
import { keyOf } from "./digest.js";

export const stageNameSchema = z.enum(["grid", "model", "spectrum"]);
export type StageName = z.infer<typeof stageNameSchema>;
export const STAGES = stageNameSchema.options;

/**
 * For each stage: the collection that it reads, the one whose records its workers claim, and the one that it writes.
 * A model may have many spectra, so each of those has a request of its own to be claimed.
 */
export const STAGE_COLLECTIONS = {
  grid: { source: "grids", queue: "grids", output: "grid_out" },
  model: { source: "grid_out", queue: "grid_out", output: "model_out" },
  spectrum: { source: "model_out", queue: "spectrum_requests", output: "spectrum_out" },
} as const;

/** The collections that hold a grid's points and all that follows from them, in the order of the flow. */
export const POINT_COLLECTIONS = ["grid_out", "model_out", "spectrum_requests", "spectrum_out"] as const;

/** There is one record per grid and key. */
export function recordId(grid: string, key: string): string {
  return keyOf(grid, key);
}

/** A worker's right to run one record. Every update that it makes is conditional on the token. */
export interface Claim {
  stage: StageName;
  rec_id: string;
  token: string;
}
