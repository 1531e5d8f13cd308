import type { Params } from "../../shared/params.js";
import type { Spectrum } from "../../shared/spectrum.js";
import { blend, type Part } from "./blend.js";
import { fractionAlong, type Located, simplexWeights } from "./weights.js";

/** The relative error of the flux, with a point left out and interpolated from others. */
export interface Miss {
  /** The axis along which it was interpolated; null if from a simplex of scattered points. */
  axis: string | null;
  /** Over wavelength. */
  rms: number;
  max: number;
  /** The wavelength of `max`, in Å. */
  max_at: number;
}

export interface PointCheck {
  params: Params;
  /** Empty where the others do not surround the point. */
  errors: Miss[];
  /** The model disagrees with its neighbours by more than the grid's spacing explains. */
  suspect: boolean;
}

/** A suspect's rms error is this many times the usual one on every axis, */
const SUSPECT_RATIO = 3;
/** and beyond what the limit of convergence leaves in a spectrum. */
const SUSPECT_RMS = 1e-3;

export async function leaveOneOut<Point extends Located>(
  points: Point[],
  load: (point: Point) => Promise<Spectrum>,
  onProgress?: (done: number, total: number) => void,
): Promise<PointCheck[]> {
  const axes = Object.keys(points[0]?.params ?? {});
  const lines = axes.flatMap((axis) => linesAlong(axis, points));
  const onLines = new Set(lines.flatMap(({ members }) => members.slice(1, -1)));
  const others = points.filter((point) => !onLines.has(point));
  const total = lines.reduce((sum, { members }) => sum + members.length - 2, others.length);
  const errors = new Map(points.map((point) => [point, [] as Miss[]]));
  let done = 0;

  for (const { axis, members } of lines) {
    let [low, middle] = [await load(members[0]!), await load(members[1]!)];
    for (let i = 1; i < members.length - 1; i++) {
      const high = await load(members[i + 1]!);
      const [from, at, to] = members.slice(i - 1, i + 2).map(({ params }) => params[axis]!);
      const t = fractionAlong(axis, from!, at!, to!);
      const parts = [
        { spectrum: low, weight: 1 - t },
        { spectrum: high, weight: t },
      ];
      errors.get(members[i]!)!.push({ axis, ...missOf(middle, parts) });
      [low, middle] = [middle, high];
      onProgress?.(++done, total);
    }
  }
  for (const point of others) {
    const weights = simplexWeights(
      points.filter((other) => other !== point),
      point.params,
    );
    if (weights) {
      const parts = await Promise.all(weights.map(async (w) => ({ ...w, spectrum: await load(w.point) })));
      errors.get(point)!.push({ axis: null, ...missOf(await load(point), parts) });
    }
    onProgress?.(++done, total);
  }
  const suspects = findSuspects(lines, errors);
  return points.map((point) => ({
    params: point.params,
    errors: errors.get(point)!,
    suspect: suspects.has(point),
  }));
}

interface Line<Point> {
  axis: string;
  members: Point[];
}

/** The runs of three or more points that differ in one axis only, in rising order. */
function linesAlong<Point extends Located>(axis: string, points: Point[]): Line<Point>[] {
  const lines = new Map<string, Map<number, Point>>();
  for (const point of points) {
    const key = Object.values({ ...point.params, [axis]: 0 }).join();
    lines.set(key, (lines.get(key) ?? new Map()).set(point.params[axis]!, point));
  }
  return [...lines.values()]
    .filter((line) => line.size >= 3)
    .map((line) => ({ axis, members: [...line].sort(([a], [b]) => a - b).map(([, point]) => point) }));
}

function missOf({ wavelength, flux }: Spectrum, parts: Part[]): Omit<Miss, "axis"> {
  const predicted = blend(parts, wavelength).flux;
  const last = wavelength.length - 1;
  let [squares, max, max_at] = [0, 0, wavelength[0]!];
  for (let i = 0; i <= last; i++) {
    const error = flux[i]! > 0 ? Math.abs(predicted[i]! / flux[i]! - 1) : 0;
    squares += (error * error * (wavelength[Math.min(i + 1, last)]! - wavelength[Math.max(i - 1, 0)]!)) / 2;
    if (error > max) [max, max_at] = [error, wavelength[i]!];
  }
  return { rms: Math.sqrt(squares / (wavelength[last]! - wavelength[0]!)), max, max_at };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}

/**
 * A bad model bends every line through it, while each of its neighbours is bent along one axis only. A coarse step
 * or a real change in the physics bends the parallel lines as well, and so sets the usual error at that place.
 */
function findSuspects<Point extends Located>(lines: Line<Point>[], errors: Map<Point, Miss[]>): Set<Point> {
  // The end of a line is judged by the bend next to it.
  const bends = lines.flatMap(({ axis, members }) => {
    const inner = members.slice(1, -1).map((point) => errors.get(point)!.find((e) => e.axis === axis)!.rms);
    return members.map((point, i) => ({
      point,
      places: [axis, `${axis}=${point.params[axis]}`],
      rms: inner[Math.max(0, Math.min(i - 1, inner.length - 1))]!,
      peak: i > 0 && inner[i - 1]! >= Math.max(inner[i - 2] ?? 0, inner[i] ?? 0),
    }));
  });
  const byPlace = new Map<string, number[]>();
  for (const { places, rms } of bends) {
    for (const place of places) byPlace.get(place)?.push(rms) ?? byPlace.set(place, [rms]);
  }
  // A place with one line has no parallels to tell what is usual there.
  const usual = new Map(
    [...byPlace].map(([place, values]) => [place, values.length > 1 ? median(values) : 0]),
  );
  const votes = new Map<Point, number>();
  for (const { point, places, rms, peak } of bends) {
    const limit = Math.max(SUSPECT_RMS, ...places.map((place) => SUSPECT_RATIO * usual.get(place)!));
    votes.set(point, (votes.get(point) ?? 0) + (rms <= limit ? -Infinity : peak ? 2 : 1));
  }
  // It takes two axes, or the peak of the bend on one.
  return new Set([...votes].filter(([, count]) => count >= 2).map(([point]) => point));
}
