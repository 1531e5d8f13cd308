import { z } from "zod";
import type { Store } from "../../shared/db/store.js";
import { paramsSchema } from "../../shared/domain/params.js";
import { Channel, type PointRecord } from "../../shared/domain/records.js";
import { stageNameSchema } from "../../shared/domain/stages.js";
import { sourceOf } from "../../shared/queue/channel.js";

export const failedPointSchema = z.object({
  params: paramsSchema,
  stage: stageNameSchema,
  kind: z.string(),
  reason: z.string(),
});
export type FailedPoint = z.infer<typeof failedPointSchema>;

/** The first failed points of a grid: those without a model, then those without a spectrum. */
export async function failedPoints(store: Store, grid: string, limit: number): Promise<FailedPoint[]> {
  const failed: FailedPoint[] = [];
  for (const stage of ["model", "spectrum"] as const) {
    if (failed.length === limit) break;
    const records = sourceOf<PointRecord>(store, stage)
      .find({ _ch001: Channel.Failed, _is_enable: 1, grid }, { projection: { params: 1, _ch001_failure: 1 } })
      .sort({ "params.teff": 1, "params.logg": 1, "params.loghe": 1 })
      .limit(limit - failed.length);
    for await (const { params, _ch001_failure } of records) {
      failed.push({ params, stage, kind: _ch001_failure?.kind ?? "", reason: _ch001_failure?.reason ?? "" });
    }
  }
  return failed;
}
