import type { Params } from "../shared/domain/params.js";
import type { Spectrum } from "../shared/domain/spectrum.js";
import { geometricMean, type Part } from "./geometric-mean.js";
import { findSuspects, type Line } from "./suspects.js";
import { fractionAlong, type Located, simplexWeights } from "./weights.js";

/** The relative error of the flux, with a point left out and interpolated from others. */
interface Miss {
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

const RESIDUAL_BINS = 512;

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

  for (const { axis, members, residuals } of lines) {
    let [low, middle] = [await load(members[0]!), await load(members[1]!)];
    for (let i = 1; i < members.length - 1; i++) {
      const high = await load(members[i + 1]!);
      const [from, at, to] = members.slice(i - 1, i + 2).map(({ params }) => params[axis]!);
      const t = fractionAlong(axis, from!, at!, to!);
      const parts = [
        { spectrum: low, weight: 1 - t },
        { spectrum: high, weight: t },
      ];
      const { miss, residual } = compare(middle, parts);
      errors.get(members[i]!)!.push({ axis, ...miss });
      residuals.push(residual);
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
      errors.get(point)!.push({ axis: null, ...compare(await load(point), parts).miss });
    }
    onProgress?.(++done, total);
  }
  const suspects = findSuspects(lines);
  return points.map((point) => ({
    params: point.params,
    errors: errors.get(point)!,
    suspect: suspects.has(point),
  }));
}

function linesAlong<Point extends Located>(axis: string, points: Point[]): Line<Point>[] {
  const lines = new Map<string, Map<number, Point>>();
  for (const point of points) {
    const key = Object.values({ ...point.params, [axis]: 0 }).join();
    lines.set(key, (lines.get(key) ?? new Map()).set(point.params[axis]!, point));
  }
  return [...lines.values()]
    .filter((line) => line.size >= 3)
    .map((line) => ({
      axis,
      members: [...line].sort(([a], [b]) => a - b).map(([, point]) => point),
      residuals: [],
    }));
}

/** The errors of the spectrum that `parts` give, in place of the true one. */
function compare({ wavelength, flux }: Spectrum, parts: Part[]) {
  const predicted = geometricMean(parts, wavelength).flux;
  const last = wavelength.length - 1;
  const span = wavelength[last]! - wavelength[0]!;
  const residual = new Float32Array(RESIDUAL_BINS);
  let [squares, max, max_at] = [0, 0, wavelength[0]!];
  for (let i = 0; i <= last; i++) {
    const error = flux[i]! > 0 ? predicted[i]! / flux[i]! - 1 : 0;
    const share = (wavelength[Math.min(i + 1, last)]! - wavelength[Math.max(i - 1, 0)]!) / 2 / span;
    const bin = Math.min(
      Math.floor(((wavelength[i]! - wavelength[0]!) / span) * RESIDUAL_BINS),
      RESIDUAL_BINS - 1,
    );
    residual[bin]! += error * share * RESIDUAL_BINS;
    squares += error * error * share;
    if (Math.abs(error) > max) [max, max_at] = [Math.abs(error), wavelength[i]!];
  }
  return { miss: { rms: Math.sqrt(squares), max, max_at }, residual };
}
