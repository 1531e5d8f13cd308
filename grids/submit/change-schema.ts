import { z } from "zod";

/** What a submission does to the grid of its name. `new`, `kept` and `recomputed` add up to its points. */
export const changesSchema = z.object({
  new: z.number(),
  kept: z.number(),
  recomputed: z.number().describe("Points that get another model or spectrum. Stored results are reused."),
  spectra_only: z.number().describe("Those of the recomputed points that keep their model."),
  removed: z.number(),
  reasons: z.array(z.string()).describe("What differs, in words."),
  retired: z
    .object({ models: z.number(), spectra: z.number() })
    .describe("Finished results that leave the grid's counts and exports. They stay stored."),
});
export type Changes = z.infer<typeof changesSchema>;

export const submittedSchema = z.object({
  grid: z.string(),
  points: z.number(),
  change: z.enum(["new", "changed", "unchanged"]),
  changes: changesSchema,
  paused: z.boolean(),
});
export type Submitted = z.infer<typeof submittedSchema>;
