import type { Attempt, Symptom } from "../../shared/model-result.js";
import { hasRelapsed } from "./hopeless.js";
import { isFinalOrSketch, type Situation } from "./plan.js";

export const UNSTABLE: Symptom[] = ["not_finite", "runaway", "stalled", "hung"];

export function saw({ attempts }: Situation, symptoms: Symptom[]): boolean {
  return attempts.some(({ verdict }) => !verdict.converged && symptoms.includes(verdict.symptom));
}

/** A step of the cold chain failed that Rybicki's scheme may stand in for. */
export function hasFailedEarly({ start, final, attempts }: Situation): boolean {
  const isEarlyFailure = (attempt: Attempt) =>
    !attempt.verdict.converged &&
    attempt.verdict.symptom !== "stopped" &&
    (final.lte || !isFinalOrSketch(attempt, final));
  return start !== "seed" && attempts.some(isEarlyFailure);
}

/** The pole can also strike after the last iteration, and leave negative populations. */
export function mayHaveMaser({ attempts, final, convection }: Situation): boolean {
  const last = attempts.at(-1);
  if (last?.step !== final.name || last.verdict.converged) return false;
  if (final.lte || !final.lines || convection) return false;
  const { history, verdict } = last;
  if (verdict.symptom === "not_finite") return hasRelapsed([...history, Infinity]);
  return [...UNSTABLE, "slow"].includes(verdict.symptom) && hasRelapsed(history);
}

/** A run can pass the test of change a little before its flux has settled. */
export function isAlmostThere({ attempts, final }: Situation): boolean {
  const last = attempts.at(-1);
  if (last?.step !== final.name || last.verdict.converged) return false;
  const { symptom } = last.verdict;
  return (
    symptom === "slow" || (symptom === "flux" && (last.history.length <= 3 || Number(last.flux_error) < 0.02))
  );
}
