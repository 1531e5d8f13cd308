import { z } from "zod";
import type { Store } from "../../shared/db/store.js";
import { paramsSchema } from "../../shared/domain/params.js";
import { Channel } from "../../shared/domain/records.js";
import { sourceOf } from "../../shared/queue/channel.js";
import { findGrid } from "../query.js";

const EXAMPLES = 50;

export const failureKindSchema = z.object({
  stage: z.enum(["model", "spectrum"]),
  kind: z.string(),
  count: z.number(),
  examples: z.array(z.object({ rec_id: z.string(), params: paramsSchema, reason: z.string() })),
});
export type FailureKind = z.infer<typeof failureKindSchema>;

/** A grid's failures by kind, the commonest first, each with its coolest points. */
export async function failureKinds(store: Store, name: string): Promise<FailureKind[]> {
  await findGrid(store, name);
  const examples = {
    n: EXAMPLES,
    sortBy: { "params.teff": 1, "params.logg": 1, _id: 1 },
    output: { rec_id: "$_id", params: "$params", reason: "$_ch001_failure.reason" },
  };
  const stages = failureKindSchema.shape.stage.options.map((stage) =>
    sourceOf(store, stage)
      .aggregate<FailureKind>([
        { $match: { _ch001: Channel.Failed, _is_enable: 1, grid: name } },
        { $group: { _id: "$_ch001_failure.kind", count: { $sum: 1 }, examples: { $topN: examples } } },
        { $project: { _id: 0, stage, kind: "$_id", count: 1, examples: 1 } },
      ])
      .toArray(),
  );
  return (await Promise.all(stages)).flat().sort((a, b) => b.count - a.count || a.kind.localeCompare(b.kind));
}
