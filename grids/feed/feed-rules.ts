import { loadEngine } from "../../engines/registry.js";
import type { Store } from "../../shared/db/store.js";
import type { GridSpec } from "../../shared/domain/grid-spec.js";
import { formatParams } from "../../shared/domain/params.js";
import { type Intake, isExcluded, whyNotAccepted } from "../../shared/domain/point-rules.js";
import type { GridRecord } from "../../shared/domain/records.js";
import { BATCH } from "../../shared/runtime/batches.js";
import { InputError } from "../../shared/runtime/errors.js";
import { fedPoints, fedTo } from "../../stages/grid/fed-points.js";
import type { CheckedGrid } from "../submit/check.js";

/** What a grid can be fed. It is worked out at submission, since a feeder has none of the grid's files. */
export function intakeOf({ spec, engine, prepared, points, axes }: CheckedGrid): Intake {
  return { points, axes, accepts: engine.variableAxes(spec, prepared) };
}

/** Refuses new settings under which a point that the grid was fed could have no model. */
export async function checkFedPoints(
  store: Store,
  grid: GridRecord,
  spec: GridSpec,
  intake: Intake,
  fileName: string,
): Promise<void> {
  const engine = await loadEngine(spec.engine);
  for await (const { params, given, origin } of fedPoints(store).find(fedTo(grid), { batchSize: BATCH })) {
    const cause =
      !given &&
      !isExcluded(spec, params) &&
      (whyNotAccepted(intake, params) ?? engine.whyPointRefused(spec, params));
    if (!cause) continue;
    throw new InputError(
      `${fileName}: the grid was fed ${formatParams(params)} (${origin}), which does not fit: ${cause.replace(/\.$/, "")}. List such points under "exclude:", or give the grid another name.`,
    );
  }
}
