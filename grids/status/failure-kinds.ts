import { z } from "zod";
import type { Store } from "../../shared/db/store.js";
import { paramsSchema } from "../../shared/domain/params.js";
import type { PointRecord } from "../../shared/domain/records.js";
import { FIELD, failureOf, IS } from "../../shared/queue/channel.js";
import { findGrid } from "../query.js";
import { UNEXPLAINED } from "./failures.js";

const EXAMPLES = 50;
const KIND = `${FIELD.failure}.kind`;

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
  const kinds: FailureKind[] = [];
  for (const stage of failureKindSchema.shape.stage.options) {
    const { collection } = store.queues[stage];
    const failed = { ...IS.failed, _is_enable: 1 as const, grid: name };
    const groups = collection.aggregate<{ _id: string | null; count: number }>([
      { $match: failed },
      { $group: { _id: `$${KIND}`, count: { $sum: 1 } } },
    ]);
    for (const { _id: kind, count } of await groups.toArray()) {
      const examples = await collection
        .find<PointRecord>({ ...failed, [KIND]: kind }, { projection: { params: 1, [FIELD.failure]: 1 } })
        .sort({ "params.teff": 1, "params.logg": 1, _id: 1 })
        .limit(EXAMPLES)
        .map((record) => ({
          rec_id: record._id,
          params: record.params,
          reason: (failureOf(record) ?? UNEXPLAINED).reason,
        }))
        .toArray();
      kinds.push({ stage, kind: kind ?? UNEXPLAINED.kind, count, examples });
    }
  }
  return kinds.sort((a, b) => b.count - a.count || a.kind.localeCompare(b.kind));
}
