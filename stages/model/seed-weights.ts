import { Matrix, solve } from "ml-matrix";
import type { Params } from "../../shared/params.js";
import { toScaled } from "../../shared/scaled-axes.js";

/** Over how many safe steps an atmosphere stays alike. Ionisation fronts move with Teff, and hardly with log g. */
const LENGTHS: Record<string, number> = { teff: 8, logg: 32, loghe: 12 };
const OTHER_LENGTH = 24;
/** The variance left in a converged model, which also lets two neighbours share a point. */
const NUGGET = 1e-7;

/**
 * The weights, which sum to 1, that interpolate a smooth function of the parameters at `point`. This is ordinary
 * kriging with a linear term and a Matérn 5/2 covariance (Rasmussen & Williams 2006, §2.7 and eq. 4.17), so the
 * neighbours may lie anywhere, on any number of axes.
 */
export function seedWeights(point: Params, neighbours: Params[]): number[] {
  const offsets = neighbours.map((neighbour) =>
    Object.entries(point).map(
      ([axis, value]) =>
        (toScaled(axis, neighbour[axis] ?? value) - toScaled(axis, value)) / (LENGTHS[axis] ?? OTHER_LENGTH),
    ),
  );
  const system = new Matrix([
    ...offsets.map((a, i) => [...offsets.map((b, j) => covariance(a, b) + (i === j ? NUGGET : 0)), 1]),
    [...offsets.map(() => 1), 0],
  ]);
  const wanted = Matrix.columnVector([...offsets.map((a) => covariance(a, [])), 1]);
  return solve(system, wanted).to1DArray().slice(0, -1);
}

function covariance(a: number[], b: number[]): number {
  let square = 0;
  let linear = 0;
  a.forEach((x, axis) => {
    square += (x - (b[axis] ?? 0)) ** 2;
    linear += x * (b[axis] ?? 0);
  });
  const r = Math.sqrt(5 * square);
  return (1 + r + (r * r) / 3) * Math.exp(-r) + linear;
}
