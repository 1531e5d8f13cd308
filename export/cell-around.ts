import { bracket } from "../analysis/weights.js";
import { type FinishedPoint, finishedPoints, type Selection } from "./selection.js";

/**
 * The corners of the grid's cell around a point, if all have a spectrum. They alone decide an interpolation there, so
 * the rest of a large grid need not be read.
 */
export async function cellAround(
  selection: Selection,
  at: Record<string, number>,
): Promise<FinishedPoint[] | undefined> {
  const { store, grid, query } = selection;
  const sets = Object.fromEntries(grid.axes.map((axis) => [axis, { $addToSet: `$coords.${axis}` }]));
  const found = await store.spectra.aggregate([{ $match: query }, { $group: { _id: null, ...sets } }]).next();
  const cell: Record<string, { $in: number[] }> = {};
  let corners = 1;
  for (const axis of grid.axes) {
    const values = ((found?.[axis] ?? []) as number[]).sort((a, b) => a - b);
    const value = at[axis] ?? (values.length === 1 ? Number(values[0]) : Number.NaN);
    const ends = bracket(values, value);
    if (!ends) return undefined;
    cell[`coords.${axis}`] = { $in: ends };
    corners *= new Set(ends).size;
  }
  const points = await finishedPoints({ ...selection, query: { ...query, ...cell } });
  const places = new Set(points.map(({ params }) => Object.values(params).join()));
  return places.size === corners ? points : undefined;
}
