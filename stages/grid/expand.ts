import type { GridSpec } from "../../shared/domain/grid-spec.js";
import { meetsCondition, type ParamFilter, type Params, sortAxes } from "../../shared/domain/params.js";
import { isExcluded, keywordsFor } from "../../shared/domain/point-rules.js";
import type { GridPoint } from "../../shared/domain/records.js";
import { groupBy } from "../../shared/runtime/batches.js";
import { axisValues } from "./axis-values.js";
import { bisectionsTo, orderOf } from "./order.js";

export interface GridSurvey {
  points: number;
  axes: string[];
  /** The least and the greatest value of each axis, over the points that are not excluded. */
  bounds: Record<string, [number, number]>;
}

/** Each part is tested against all exclusions, so the lattice is split into no more parts than this. */
const MOST_PARTS = 1000;

/** Axes whose Cartesian product gives points. */
type Lattice = { name: string; values: number[] }[];

/**
 * The points of a grid, each once, made as they are asked for. The coarse ones come first, so that a huge grid begins
 * with them, and records that run together are stored together.
 */
export function* expand(spec: GridSpec): Iterable<GridPoint> {
  const ranks = axesOf(spec).map((axis) => {
    const values = axisValues(axis, [
      ...axisValues(axis, spec.axes?.[axis] ?? []),
      ...spec.points.map((point) => point[axis] as number),
    ]);
    return { axis, rankOf: new Map(values.map((value, rank) => [value, rank])) };
  });
  const sizes = ranks.map(({ rankOf }) => rankOf.size);
  const levelOf = (axis: number, value: number) =>
    bisectionsTo(ranks[axis]?.rankOf.get(value) as number, sizes[axis] as number);
  for (const params of paramsOf(spec, (lattice) => byLevel(lattice, levelOf))) {
    const indices = ranks.map(({ axis, rankOf }) => rankOf.get(params[axis] as number) as number);
    yield { params, keywords: keywordsFor(spec, params), order: orderOf(indices, sizes) };
  }
}

/** Splits a lattice into those whose points share a level on each axis, the lowest sum of levels first. */
function byLevel(whole: Lattice, levelOf: (axis: number, value: number) => number): Lattice[] {
  let parts = [{ level: 0, lattice: [] as Lattice }];
  for (const [axis, { name, values: all }] of whole.entries()) {
    const groups = [...groupBy(all, (value) => levelOf(axis, value))];
    const fitting = parts.length * groups.length <= MOST_PARTS ? groups : [[0, all] as const];
    parts = parts.flatMap(({ level, lattice }) =>
      fitting.map(([own, values]) => ({ level: level + own, lattice: [...lattice, { name, values }] })),
    );
  }
  return parts.sort((a, b) => a.level - b.level).map(({ lattice }) => lattice);
}

export function surveyGrid(spec: GridSpec): GridSurvey {
  const axes = axesOf(spec);
  const spans = axes.map((axis) => ({ axis, min: Infinity, max: -Infinity }));
  let points = 0;
  for (const params of paramsOf(spec)) {
    points++;
    for (const span of spans) {
      const value = params[span.axis] as number;
      if (value < span.min) span.min = value;
      if (value > span.max) span.max = value;
    }
  }
  const bounds: GridSurvey["bounds"] = {};
  if (points > 0) for (const { axis, min, max } of spans) bounds[axis] = [min, max];
  return { points, axes, bounds };
}

/** The axes that every point of the grid has. */
export function axesOf(spec: GridSpec): string[] {
  return sortAxes(Object.keys(spec.axes ?? spec.points[0] ?? { teff: 0, logg: 0 }));
}

/** The parameters of each point: the product of the axes, then the listed points that it lacks. */
export function* paramsOf(spec: GridSpec, split = (whole: Lattice) => [whole]): Iterable<Params> {
  const axes = axesOf(spec);
  const lattice = axes.map((name) => ({ name, values: axisValues(name, spec.axes?.[name] ?? []) }));
  for (const part of split(lattice)) yield* product(part, spec.exclude);
  if (spec.points.length === 0) return;

  const onAxis = lattice.map(({ values }) => new Set(values));
  const seen = new Set<string>();
  for (const point of spec.points) {
    const values = axes.map((axis) => point[axis] as number);
    const key = values.join();
    if (seen.has(key) || values.every((value, i) => onAxis[i]?.has(value))) continue;
    seen.add(key);
    if (isExcluded(spec, point)) continue;
    yield Object.fromEntries(axes.map((axis) => [axis, point[axis]])) as Params;
  }
}

/**
 * Counts through the axes like an odometer. Each wheel hands on only the exclusions that its value meets,
 * so a long list of them costs little, and one that is left after the last wheel excludes the point.
 */
function* product(lattice: Lattice, exclude: ParamFilter[]): Iterable<Params> {
  const wheels = lattice.map((axis) => ({ ...axis, next: 0, filters: exclude }));
  const params = {} as Params;
  let depth = 0;
  for (let wheel = wheels[0]; wheel; wheel = wheels[depth]) {
    const { name, values } = wheel;
    const value = values[wheel.next++];
    if (value === undefined) {
      if (depth-- === 0) return;
      wheel.next = 0;
      continue;
    }
    params[name] = value;
    const filters = wheel.filters.length === 0 ? wheel.filters : metBy(wheel.filters, name, value);
    const inner = wheels[depth + 1];
    if (inner) {
      inner.filters = filters;
      depth++;
    } else if (filters.length === 0) yield { ...params };
  }
}

function metBy(filters: ParamFilter[], axis: string, value: number): ParamFilter[] {
  return filters.filter((filter) => meetsCondition(value, filter[axis] ?? value));
}
