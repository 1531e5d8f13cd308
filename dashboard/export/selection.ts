import type { GridMap } from "../../grids/status/grid-map.js";
import { otherAxes } from "../grid/slice.js";
import { extent, type Range } from "../plots/ranges.js";

/** The least and the greatest value to export on each axis that varies. */
export type Bounds = Record<string, Range>;

export function wholeBounds({ axes }: GridMap): Bounds {
  const varying = axes.filter(({ values }) => values.length > 1);
  return Object.fromEntries(varying.map(({ name, values }) => [name, extent([values]) as Range]));
}

/** The points that the diagram shows. `places` are those of `shownValues`. */
export function boundsInView(map: GridMap, places: (number | undefined)[], view: Partial<Bounds>): Bounds {
  const bounds = wholeBounds(map);
  for (const { name, values } of map.axes.filter(({ name }) => name in bounds)) {
    const chosen = values[places[otherAxes(map).findIndex((axis) => axis.name === name)] ?? -1];
    const [low, high] = chosen === undefined ? (view[name] ?? [-Infinity, Infinity]) : [chosen, chosen];
    bounds[name] = extent([values.filter((value) => value >= low && value <= high)]) ?? [low, high];
  }
  return bounds;
}

/** Only the axes that the bounds narrow, since a filter on an axis leaves out the points that lack it. */
export function filterOf(map: GridMap, bounds: Bounds): Record<string, { min: number; max: number }> {
  const narrowed = Object.entries(wholeBounds(map)).flatMap(([axis, [least, most]]) => {
    const [low, high] = bounds[axis] ?? [least, most];
    // An empty field is NaN, and sets no bound.
    const [min, max] = [Number.isNaN(low) ? least : low, Number.isNaN(high) ? most : high];
    return min > least || max < most ? [[axis, { min, max }]] : [];
  });
  return Object.fromEntries(narrowed);
}

/** How many points lie within the bounds, and how many of those have a model or are done. */
export function countWithin(
  map: GridMap,
  bounds: Bounds,
): { points: number; models: number; spectra: number } {
  const filter = filterOf(map, bounds);
  const tests = map.axes.flatMap(({ name, values, index }) => {
    const range = filter[name];
    return range ? [{ index, passes: values.map((value) => value >= range.min && value <= range.max) }] : [];
  });
  const done = map.states.indexOf("done");
  const counts = { points: 0, models: 0, spectra: 0 };
  for (let row = 0; row < map.points; row++) {
    if (!tests.every(({ index, passes }) => passes[index[row] as number])) continue;
    counts.points++;
    if (map.has_model[row]) counts.models++;
    if (map.state[row] === done) counts.spectra++;
  }
  return counts;
}
