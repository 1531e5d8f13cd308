import type { Located } from "./weights.js";

/** Three or more points that differ in one axis only, in rising order. */
export interface Line<Point> {
  axis: string;
  members: Point[];
  /** For each member but the ends: the signed error of leaving it out, in bins of wavelength. */
  residuals: Float32Array[];
}

/** On every axis, a suspect's bend is this many times the usual one, */
const SUSPECT_RATIO = 3;
/** and beyond what the limit of convergence leaves in a spectrum. */
const SUSPECT_RMS = 1e-3;
/** A median of fewer cannot outvote a bad one. */
const LEAST_PARALLELS = 3;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}

/**
 * A bad model bends every line through it, while each of its neighbours is bent along one axis only. A coarse step
 * or a real change in the physics bends parallel lines alike, so what they share is taken out first.
 */
export function findSuspects<Point extends Located>(lines: Line<Point>[]): Set<Point> {
  const bends = measureBends(lines);
  const votes = new Map<Point, number>();
  for (const { members, residuals } of lines) {
    const inner = residuals.map((residual) => bends.get(residual)!);
    for (const [i, point] of members.entries()) {
      // The end of a line is judged by the bend next to it.
      const { rms, usual } = inner[Math.max(0, Math.min(i - 1, inner.length - 1))]!;
      const peak = i > 0 && i <= inner.length && rms >= Math.max(inner[i - 2]?.rms ?? 0, inner[i]?.rms ?? 0);
      const bent = rms > Math.max(SUSPECT_RMS, SUSPECT_RATIO * usual);
      votes.set(point, (votes.get(point) ?? 0) + (bent ? (peak ? 2 : 1) : -Infinity));
    }
  }
  // It takes two axes, or the peak of the bend on one.
  return new Set([...votes].filter(([, count]) => count >= 2).map(([point]) => point));
}

/** The size of each residual less what its parallels share, and the size that is usual for that place and axis. */
function measureBends(lines: Line<Located>[]): Map<Float32Array, { rms: number; usual: number }> {
  const bends = new Map<Float32Array, { rms: number; usual: number }>();
  for (const axis of new Set(lines.map((line) => line.axis))) {
    const places = new Map<number, Float32Array[]>();
    for (const { members, residuals } of lines.filter((line) => line.axis === axis)) {
      for (const [i, residual] of residuals.entries()) {
        const value = members[i + 1]!.params[axis]!;
        if (!places.has(value)) places.set(value, []);
        places.get(value)!.push(residual);
      }
    }
    const measured = [...places.values()].map((parallels) => ({ parallels, sizes: sizesOf(parallels) }));
    const onAxis = median(measured.flatMap(({ sizes }) => sizes));
    for (const { parallels, sizes } of measured) {
      const usual = Math.max(onAxis, sizes.length > 1 ? median(sizes) : 0);
      for (const [i, residual] of parallels.entries()) bends.set(residual, { rms: sizes[i]!, usual });
    }
  }
  return bends;
}

function sizesOf(parallels: Float32Array[]): number[] {
  const shared = parallels[0]!.map((_, bin) =>
    parallels.length < LEAST_PARALLELS ? 0 : median(parallels.map((residual) => residual[bin]!)),
  );
  return parallels.map(
    (residual) =>
      Math.hypot(...residual.map((value, bin) => value - shared[bin]!)) / Math.sqrt(shared.length),
  );
}
