import type { Attempt, Symptom } from "../../../shared/domain/model-result.js";
import { formatParams } from "../../../shared/domain/params.js";
import { isRelapsing } from "./hopeless.js";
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

/** How the names of the remedies for a maser begin. */
export const SHIFTED = "upper depths moved";

export function isShifted({ remedy }: Attempt): boolean {
  return remedy?.startsWith(SHIFTED) ?? false;
}

export function mayHaveMaser({ attempts, point, final, convection }: Situation): boolean {
  const last = attempts.at(-1);
  if (last?.step !== final.name || last.verdict.converged) return false;
  const isOwnRun = formatParams(last.params) === formatParams(point) && !last.keywords.IFRYB;
  if (!isOwnRun || final.lte || !final.lines || convection) return false;
  const { symptom } = last.verdict;
  if (symptom === "slow") return isRelapsing(last.history);
  // The pole can also strike after the last iteration, and leave negative populations.
  const history = symptom === "not_finite" ? [...last.history, Infinity] : last.history;
  const hasRelapsed = history.some((_, i) => isRelapsing(history.slice(0, i + 1)));
  return UNSTABLE.includes(symptom) && (hasRelapsed || isShifted(last));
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
