import { z } from "zod";
import { engineNameSchema } from "../../shared/domain/grid-spec.js";
import { paramsSchema } from "../../shared/domain/params.js";
import type { Settings } from "../../shared/runtime/settings.js";
import type { CheckedGrid } from "./check.js";
import { estimateCosts, estimateSchema } from "./cost-notes.js";

/** What a check tells, on the command line and through the API alike. */
export const checkReportSchema = z.object({
  grid: z.string(),
  engine: engineNameSchema,
  points: z.number(),
  axes: z.array(z.string()),
  bounds: z.record(z.string(), z.tuple([z.number(), z.number()])),
  impossible: z.object({
    count: z.number(),
    examples: z.array(z.object({ params: paramsSchema, reason: z.string() })),
  }),
  warnings: z.array(z.string()).describe("What is allowed, but is likely a mistake."),
  estimate: z.object({ models: estimateSchema.nullable(), spectra: estimateSchema.nullable() }),
});

export async function reportCheck(
  settings: Settings,
  { spec, points, axes, bounds, impossible, warnings, prepared }: CheckedGrid,
): Promise<z.infer<typeof checkReportSchema>> {
  const { name, engine } = spec;
  const estimate = await estimateCosts(settings, {
    engine,
    family: prepared.model.family,
    points: points - impossible.count,
    range: spec.spectrum?.range,
  });
  return { grid: name, engine, points, axes, bounds, impossible, warnings, estimate };
}
