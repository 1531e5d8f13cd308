import type { Params } from "../../../shared/domain/params.js";
import type { Failure } from "../../../shared/domain/records.js";
import { scaledDistance } from "../../../shared/domain/scaled-axes.js";
import { eddingtonGamma } from "../../physics/eddington.js";
import type { Rungs } from "./next-run.js";
import type { Situation } from "./plan.js";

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

/** Why a point has no model, once the ladder has nothing left for it. */
export function failureOf(now: Situation, rungs: Rungs, takesSeeds: boolean): Failure {
  const seeds = now.attempts.flatMap((attempt) => attempt.seeds);
  // The margin keeps rounding from passing a seed that was tried as a nearer one.
  const retry_within =
    0.999 * Math.min(ANY_DISTANCE, ...seeds.map(({ params }) => scaledDistance(now.point, params)));
  const failures = now.attempts.flatMap(({ verdict, step }) =>
    verdict.converged ? [] : [{ ...verdict, step }],
  );
  const decisive = failures.find(({ symptom }) => symptom === "eddington" || symptom === "time_limit");
  const telling = decisive ?? failures.find(({ step }) => step === now.final.name) ?? failures[0];
  if (!telling) {
    const reason =
      "With start: seed a point needs a converged model with the same atoms, and there is none that can be read. Import one, or use start: auto.";
    return { kind: "no_seed", reason, retry_within };
  }
  if (decisive || !takesSeeds) return { kind: telling.symptom, reason: telling.reason };
  const remedies = [...new Set(rungs.slice(1).map(({ remedy }) => remedy))];
  const sentences = [
    `In step ${telling.step}: ${telling.reason}`,
    remedies.length > 0 && `These did not help: ${remedies.join("; ")}.`,
    now.neighbours.length === 0 && "No converged model was there to start from.",
  ];
  return { kind: telling.symptom, reason: sentences.filter(Boolean).join(" "), retry_within };
}
