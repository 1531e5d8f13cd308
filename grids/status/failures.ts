import { z } from "zod";
import type { Store } from "../../shared/db/store.js";
import { paramsSchema } from "../../shared/domain/params.js";
import type { PointRecord } from "../../shared/domain/records.js";
import { stageNameSchema } from "../../shared/domain/stages.js";
import { FIELD, failureOf, IS } from "../../shared/queue/channel.js";

export const failedPointSchema = z.object({
  params: paramsSchema,
  stage: stageNameSchema,
  kind: z.string(),
  reason: z.string(),
});
export type FailedPoint = z.infer<typeof failedPointSchema>;

/** Of a record that was marked failed by hand. */
export const UNEXPLAINED = { kind: "unexplained", reason: `No reason was recorded. Run "stargrid doctor".` };

/** The first failed points of a grid: those without a model, then those without a spectrum. */
export async function failedPoints(store: Store, grid: string, limit: number): Promise<FailedPoint[]> {
  const failed: FailedPoint[] = [];
  for (const stage of ["model", "spectrum"] as const) {
    if (failed.length === limit) break;
    const records = store.queues[stage].collection
      .find<PointRecord>(
        { ...IS.failed, _is_enable: 1, grid },
        { projection: { params: 1, [FIELD.failure]: 1 } },
      )
      .sort({ "params.teff": 1, "params.logg": 1, "params.loghe": 1 })
      .limit(limit - failed.length);
    for await (const record of records) {
      const { kind, reason } = failureOf(record) ?? UNEXPLAINED;
      failed.push({ params: record.params, stage, kind, reason });
    }
  }
  return failed;
}
