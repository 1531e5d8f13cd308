import type { Attempt } from "../../../shared/domain/model-result.js";
import type { Params } from "../../../shared/domain/params.js";
import { fromScaled, scaledDistance, toScaled } from "../../../shared/domain/scaled-axes.js";

/** In safe steps. */
const FIRST_STRIDE = 2;
const LEAST_STRIDE = 0.1;

/**
 * The next point on the line from a converged model to `goal`. The stride halves with each failure, and the
 * walk is given up when it is too short.
 */
export function nextContinuationPoint(anchor: Params, goal: Params, walked: Attempt[]): Params | undefined {
  const failures = walked.filter(({ verdict }) => !verdict.converged).length;
  const stride = Math.min(FIRST_STRIDE, scaledDistance(goal, anchor) / 2) / 2 ** failures;
  if (stride < LEAST_STRIDE) return undefined;
  const reached = walked.findLast(({ verdict }) => verdict.converged)?.params ?? anchor;
  const fraction = stride / scaledDistance(goal, reached);
  if (fraction > 0.9) return goal;
  const next = { ...goal };
  for (const [axis, value] of Object.entries(goal)) {
    const from = toScaled(axis, reached[axis] ?? value);
    if ((reached[axis] ?? value) === value) continue;
    next[axis] = Number(fromScaled(axis, from + fraction * (toScaled(axis, value) - from)).toPrecision(5));
  }
  return next;
}
