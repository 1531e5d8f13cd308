import { cellAround, cellWeights, interpolationWeights, type Weighted } from "../analysis/weights.js";
import { formatParams, type Params } from "../shared/domain/params.js";
import { InputError } from "../shared/runtime/errors.js";
import { distinctValues, type FinishedPoint, finishedPoints, type Selection } from "./selection.js";

/**
 * The spectra and weights that give the spectrum at a point; an axis with one value may be left out of `at`. Only
 * the corners of the cell around the point are read, unless one of them has no spectrum.
 */
export async function weightsAt(
  selection: Selection,
  at: Record<string, number>,
): Promise<{ params: Params; weights: Weighted<FinishedPoint>[] }> {
  const values = await distinctValues(selection, selection.store.spectra);
  const least = Object.entries(values).map(([axis, [value]]) => [axis, value]);
  const params: Params = { ...Object.fromEntries(least), ...at };
  const lacking = Object.keys(values).filter((axis) => !(axis in at) && values[axis]?.length !== 1);
  if (lacking.length > 0)
    throw new InputError(`Give a value for ${lacking.join(" and ")} too, as in ${formatParams(params)}.`);

  const cell = cellAround(values, params);
  const inCell = cell.map(({ axis, sides }) => [`coords.${axis}`, { $in: sides.map(({ at }) => at) }]);
  const corners = await finishedPoints({
    ...selection,
    query: { ...selection.query, ...Object.fromEntries(inCell) },
  });
  const weights =
    cellWeights(cell, computedFirst(corners)) ??
    interpolationWeights(computedFirst(await finishedPoints(selection)), params);
  return { params, weights };
}

/** Of a computed model and an imported one at the same parameters, the first is used. */
function computedFirst(points: FinishedPoint[]): FinishedPoint[] {
  return points.sort((a, b) => Number(a.imported) - Number(b.imported));
}
