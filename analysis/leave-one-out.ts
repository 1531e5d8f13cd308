import type { Params } from "../shared/domain/params.js";
import type { Spectrum } from "../shared/domain/spectrum.js";
import { geometricMean, type Part } from "./geometric-mean.js";
import { findSuspects, type Row } from "./suspects.js";
import { fractionAlong, type Located, simplexWeights } from "./weights.js";

/** The relative error of the flux, with a point left out and interpolated from others. */
interface FluxError {
  /** The axis along which it was interpolated; null if from a simplex of scattered points. */
  axis: string | null;
  /** The root mean square over all wavelengths. */
  rms: number;
  max: number;
  /** The wavelength of `max`, in Å. */
  max_at: number;
}

export interface PointCheck {
  params: Params;
  /** Empty where the others do not surround the point. */
  errors: FluxError[];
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
  const rows = axes.flatMap((axis) => rowsAlong(axis, points));
  const inRows = new Set(rows.flatMap(({ members }) => members.slice(1, -1)));
  const others = points.filter((point) => !inRows.has(point));
  const total = rows.reduce((sum, { members }) => sum + members.length - 2, others.length);
  const errors = new Map(points.map((point) => [point, [] as FluxError[]]));
  let done = 0;

  for (const { axis, members, residuals } of rows) {
    let [low, middle] = [await load(members[0]!), await load(members[1]!)];
    for (let i = 1; i < members.length - 1; i++) {
      const high = await load(members[i + 1]!);
      const [from, at, to] = members.slice(i - 1, i + 2).map(({ params }) => params[axis]!);
      const t = fractionAlong(axis, from!, at!, to!);
      const parts = [
        { spectrum: low, weight: 1 - t },
        { spectrum: high, weight: t },
      ];
      const { summary, residual } = compare(middle, parts);
      errors.get(members[i]!)!.push({ axis, ...summary });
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
      errors.get(point)!.push({ axis: null, ...compare(await load(point), parts).summary });
    }
    onProgress?.(++done, total);
  }
  const suspects = findSuspects(rows);
  return points.map((point) => ({
    params: point.params,
    errors: errors.get(point)!,
    suspect: suspects.has(point),
  }));
}

function rowsAlong<Point extends Located>(axis: string, points: Point[]): Row<Point>[] {
  const rows = new Map<string, Map<number, Point>>();
  for (const point of points) {
    const key = Object.values({ ...point.params, [axis]: 0 }).join();
    rows.set(key, (rows.get(key) ?? new Map()).set(point.params[axis]!, point));
  }
  return [...rows.values()]
    .filter((row) => row.size >= 3)
    .map((row) => ({
      axis,
      members: [...row].sort(([a], [b]) => a - b).map(([, point]) => point),
      residuals: [],
    }));
}

/** How far the spectrum interpolated from `parts` is from the true one. */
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
  return { summary: { rms: Math.sqrt(squares), max, max_at }, residual };
}
