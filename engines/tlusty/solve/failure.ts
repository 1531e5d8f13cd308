import type { Params } from "../../../shared/domain/params.js";
import type { Failure } from "../../../shared/domain/records.js";
import { scaledDistance } from "../../../shared/domain/scaled-axes.js";
import { eddingtonGamma } from "../../physics/eddington.js";
import type { Situation } from "./plan.js";
import { isFatal } from "./signs.js";

/** Further than any two points lie apart, in safe steps. */
const ANY_DISTANCE = 1e6;

/** The failure of a point whose grey atmosphere has no positive gas pressure. */
export function eddingtonFailure(point: Params): Failure {
  const percent = Math.round(100 * eddingtonGamma(point));
  return {
    kind: "eddington",
    reason: `Beyond the Eddington limit: radiation on the free electrons takes up ${percent}% of gravity, and with the absorption of the gas no hydrostatic grey atmosphere exists. Raise log g or lower Teff.`,
  };
}

/** Why a point has no model, once no strategy is left. */
export function failureOf({ attempts, point, final, neighbours }: Situation): Failure {
  // Seeds that include the point itself have other physics, and say nothing of how near one with its own must be.
  const distances = attempts
    .map(({ seeds }) => seeds.map(({ params }) => scaledDistance(point, params)))
    .filter((ofRun) => !ofRun.includes(0))
    .flat();
  // Without the margin, rounding could make a seed that was already tried count as a nearer one.
  const retry_within = 0.999 * Math.min(ANY_DISTANCE, ...distances);
  const failures = attempts.flatMap((attempt) =>
    attempt.verdict.converged ? [] : [{ ...attempt.verdict, attempt }],
  );
  const decisive = failures.find(({ attempt }) => isFatal(attempt));
  if (decisive) return { kind: decisive.symptom, reason: decisive.reason };
  const telling =
    failures.find(({ symptom, attempt }) => attempt.step === final.name && symptom !== "poor_start") ??
    failures[0];
  if (!telling) {
    const reason =
      "With start: seed a point needs a converged model with the same atoms, and there is none that can be read. Import one, or use start: auto.";
    return { kind: "no_seed", reason, retry_within };
  }
  const remedies = [...new Set(attempts.flatMap(({ remedy }) => remedy ?? []))];
  const sentences = [
    `In step ${telling.attempt.step}: ${telling.reason}`,
    remedies.length > 0 && `These did not help: ${remedies.join("; ")}.`,
    neighbours.length === 0 && "No converged model was there to start from.",
  ];
  return { kind: telling.symptom, reason: sentences.filter(Boolean).join(" "), retry_within };
}
