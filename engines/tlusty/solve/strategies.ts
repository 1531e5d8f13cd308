import type { Keywords } from "../../../shared/domain/grid-spec.js";
import type { Attempt } from "../../../shared/domain/model-result.js";
import { REACH } from "../../../shared/domain/seeds.js";
import { eddingtonGamma } from "../../physics/eddington.js";
import { strictnessAfter, USUAL_STRICTNESS } from "./acceptance.js";
import { nextContinuationPoint } from "./continuation.js";
import { coarseName, type Run, type Situation, type Source, type Strategy } from "./plan.js";
import {
  hasFailedEarly,
  isAlmostThere,
  isShifted,
  lastFinalSymptom,
  mayHaveMaser,
  saw,
  UNSTABLE,
} from "./signs.js";
import {
  coarseFor,
  DAMPED,
  divisionAt,
  FULL_CONVECTION,
  PLAIN,
  quickAt,
  RYBICKI,
  RYBICKI_CONVECTION,
  STEADY,
} from "./tuning.js";

/** Within this kriging error a seed is so near the solution that a coarse run would cost more than it saves. */
export const SURE = 0.008;
/** A share of gravity at which radiation pressure is within the tolerance of a model. */
const SLIGHT_RADIATION = 1e-3;

/** In parts of a depth step. A tenth of a step moves the core of Hα by 0.2%, and the rest of a spectrum by less. */
const SHIFTS = [-0.06, 0.06, -0.03, 0.03];

/** A failed early step can still lead to a good model. */
const COLD_CHAIN: Strategy = {
  id: "cold-chain",
  name: "the cold chain",
  pastEddington: true,
  when: () => true,
  next: inTurn((now) =>
    chainOf(now, (run) => ({
      ...run,
      ...(now.convection && { tuning: run.step.lte ? RYBICKI : FULL_CONVECTION }),
      preparatory: run.step !== now.final,
    })),
  ),
};

/**
 * The ways to a model. After each failure the first row that applies and is not used up is taken, so a row
 * needs only to say when it helps. Every keyword here is numerical: the last run of each row has the user's
 * physics and the full test. The remedies are those of Hubeny & Lanz (2017), Paper III, §10 and §15.
 */
export const STRATEGIES: Strategy[] = [
  {
    id: "restart",
    name: "a restart from its own result",
    times: 8,
    pastEddington: true,
    when: (now) => lastFinalSymptom(now) === "poor_start",
    next: inTurn((now) => [followUp(now)]),
  },
  {
    id: "rybicki-convection",
    name: "convection, with Rybicki's scheme",
    when: (now) => now.start !== "seed" && allowsRybicki(now),
    next: inTurn((now) =>
      chainOf(now, (run) => ({ ...run, tuning: RYBICKI_CONVECTION, preparatory: run.step !== now.final })),
    ),
  },
  { ...COLD_CHAIN, when: (now) => now.start === "cold" },
  {
    id: "shift-and-return",
    name: "upper depths moved, and moved back",
    pastEddington: true,
    when: (now) => now.has("origin") && mayHaveMaser(now),
    // Most relapses happen on the way, and the solution itself has no pole.
    next(now, [shifted, ...more]) {
      const again = {
        ...finalRun(now, "origin", keywordsBefore(now)),
        linearised: true,
        endsOnRelapse: true,
      };
      if (!shifted) return { ...again, shift: SHIFTS[0], preparatory: true, strictness: undefined };
      return shifted.verdict.converged && more.length === 0
        ? { ...again, from: "latest", unshifts: true }
        : undefined;
    },
  },
  ...SHIFTS.map(shiftedDepths),
  {
    id: "more-iterations",
    name: "more iterations",
    times: 3,
    pastEddington: true,
    when: isAlmostThere,
    next: inTurn((now) => [followUp(now, { NITER: 60 })]),
  },
  {
    id: "neighbours",
    name: "a start from the neighbours",
    pastEddington: true,
    when: (now) => nearestOf(now) <= (now.start === "seed" ? Number.MAX_VALUE : REACH),
    // A resumed solve may have more neighbours than at first, and must still follow the plan that it began.
    next: inTurn((now, [first]) =>
      quickRuns(now, "neighbours", first ? first.step !== coarseName(now.final) : now.krigingError <= SURE),
    ),
  },
  {
    id: "skip-coarse",
    name: "all depths and lines from the start",
    pastEddington: true,
    when: (now) => now.has("origin") && now.attempts.at(-1)?.step === coarseName(now.final),
    next: inTurn((now) => [{ ...finalRun(now, "origin", STEADY), linearised: true }]),
  },
  {
    id: "quick-cold-chain",
    name: "the cold chain, with a quick last step",
    when: (now) => now.start === "auto" && !now.convection,
    next: inTurn((now) => chainOf(now, (run) => (run.step === now.final ? quickRuns(now, run.from) : run))),
  },
  { ...COLD_CHAIN, when: (now) => now.start === "auto" && now.convection },
  {
    id: "full-convection",
    name: "convection without Rybicki's scheme",
    when: (now) => now.convection && hasFailedEarly(now),
    next: inTurn((now) => chainOf(now, (run) => ({ ...run, tuning: FULL_CONVECTION }))),
  },
  {
    id: "rybicki-first",
    name: "Rybicki's scheme for the first steps",
    when: (now) => hasFailedEarly(now),
    next: inTurn((now) => chainOf(now, (run) => rybickiUnlessFinal(now, run))),
  },
  {
    id: "deeper-division",
    name: "a deeper division of the energy equation",
    when: (now) => now.has("origin") && saw(now, [...UNSTABLE, "flux", "slow"]),
    next: inTurn((now) => [{ ...finalRun(now, "origin", divisionAt(1)), linearised: true }]),
  },
  {
    id: "no-acceleration",
    name: "acceleration off",
    when: (now) => now.has("origin") && saw(now, [...UNSTABLE, "stopped"]),
    next: inTurn((now) => [finalRun(now, "origin", PLAIN)]),
  },
  {
    id: "damping",
    name: "damping",
    when: (now) => now.has("origin") && saw(now, UNSTABLE),
    next: inTurn((now) => [finalRun(now, "origin", DAMPED)]),
  },
  { ...COLD_CHAIN, pastEddington: false, when: (now) => now.start === "auto" },
  {
    id: "nearest",
    name: "the nearest model alone",
    when: (now) => now.neighbours.length > 0,
    next: inTurn((now) => [finalRun(now, "nearest")]),
  },
  {
    id: "second-nearest",
    name: "another seed",
    when: (now) => now.neighbours.length > 1,
    next: inTurn((now) => [finalRun(now, "second nearest")]),
  },
  {
    id: "rybicki-throughout",
    name: "Rybicki's scheme throughout",
    when: (now) => now.start !== "seed" && !now.final.lte && saw(now, [...UNSTABLE, "flux", "slow"]),
    next: inTurn((now) => [
      ...chainOf(now, (run) => ({ ...run, tuning: { ...RYBICKI, NITER: 20 }, preparatory: true })),
      { ...finalRun(now, "latest", divisionAt(3)), linearised: true },
    ]),
  },
  {
    id: "continuation",
    name: "steps from the nearest model",
    when: (now) => now.neighbours.length > 0,
    next(now, own) {
      if (own.length > 0 && lastFinalSymptom(now) === "poor_start") return undefined;
      const anchor = own[0]?.seeds[0]?.params ?? now.neighbours[0]?.coords;
      const params = anchor && nextContinuationPoint(anchor, now.point, own);
      const from = own.some(({ verdict }) => verdict.converged) ? "continuation" : "nearest";
      const tuning = now.convection ? FULL_CONVECTION : { NITER: 60 };
      return params && { ...finalRun(now, from, tuning), linearised: true, params };
    },
  },
];

/**
 * Where a maser cancels the other opacity at just one of the depths, the source function has a pole there, which
 * throws the iterations off whatever the keywords. The same run then converges on slightly different depths.
 */
function shiftedDepths(shift: number, i: number): Strategy {
  return {
    id: `shift-${i + 1}`,
    name: `upper depths moved ${shift < 0 ? "up" : "down"} by ${Math.abs(shift)} of a step`,
    pastEddington: true,
    when: (now) => now.has("origin") && mayHaveMaser(now),
    next: inTurn((now) => [
      {
        ...finalRun(now, "origin", keywordsBefore(now)),
        linearised: true,
        shift,
        keepsOrigin: true,
        endsOnRelapse: now.isHydrogenHelium && i < SHIFTS.length - 1,
      },
    ]),
  };
}

/** The run before once more, from its own result. */
function followUp(now: Situation, tuning: Keywords = {}): Run {
  return {
    ...finalRun(now, "latest", { ...keywordsBefore(now), ...tuning }),
    linearised: true,
    keepsOrigin: true,
    strictness: strictnessAfter(now.attempts.at(-1)!, now.final),
  };
}

/** Whatever the run before was held to, the next has the user's test and a whole run's iterations. */
function keywordsBefore({ attempts }: Situation): Keywords {
  const { CHMAX: _limit, NITER: _iterations, ...keywords } = attempts.at(-1)?.keywords ?? {};
  return keywords;
}

/** A fixed list of runs, which ends at the first whose result is of no use to the next. */
function inTurn(runsOf: (now: Situation, own: Attempt[]) => Run[]): Strategy["next"] {
  return (now, own) => {
    const runs = runsOf(now, own).flatMap((run) => neverEndingOnRybicki(now, run));
    const isUsable = ({ verdict }: Attempt, i: number) =>
      verdict.converged ||
      runs[i]?.preparatory ||
      (verdict.symptom === "slow" && runs[i]?.step !== now.final);
    return own.every(isUsable) ? runs[own.length] : undefined;
  };
}

/**
 * No other scheme holds a convection zone. But where radiation pressure matters, TLUSTY 205's Rybicki scheme converges
 * to another model than its default scheme does.
 */
export function allowsRybicki({ convection, point }: Situation): boolean {
  return convection && eddingtonGamma(point) < SLIGHT_RADIATION;
}

function neverEndingOnRybicki(now: Situation, run: Run): Run[] {
  if (!run.tuning?.IFRYB || allowsRybicki(now) || run.step !== now.final || run.preparatory) return [run];
  return [{ ...run, preparatory: true }, finalRun(now, "latest", now.convection ? FULL_CONVECTION : PLAIN)];
}

function chainOf({ chain }: Situation, adapt: (run: Run) => Run | Run[]): Run[] {
  return chain.flatMap((step, i) => adapt({ step, from: i === 0 ? "grey" : "latest" }));
}

function finalRun({ final }: Situation, from: Source, tuning: Keywords = {}): Run {
  return { step: final, from, tuning, strictness: USUAL_STRICTNESS };
}

function quickRuns(now: Situation, from: Source, isSure = false): Run[] {
  if (now.convection) return [finalRun(now, from, allowsRybicki(now) ? RYBICKI_CONVECTION : FULL_CONVECTION)];
  if (now.final.lte || !now.final.lines) return [finalRun(now, from)];
  const quick = { ...finalRun(now, from, quickAt(now)), linearised: true };
  // A grey start makes its own depth scale, which must not be that of a coarse run.
  if (from === "grey") return [{ ...quick, tuning: STEADY }];
  // With metals a run costs too much to be ended at a relapse, from which it may recover.
  const watched = { ...quick, endsOnRelapse: now.isHydrogenHelium && !now.attempts.some(isShifted) };
  if (isSure) return [watched];
  const coarse = { step: now.final, from, tuning: coarseFor(now), linearised: true, coarse: true };
  return [coarse, { ...watched, from: "coarse" }];
}

function rybickiUnlessFinal(now: Situation, run: Run): Run | Run[] {
  if (run.step !== now.final) return { ...run, tuning: RYBICKI, preparatory: true };
  return run.step.lte ? { ...run, tuning: RYBICKI } : quickRuns(now, run.from);
}

function nearestOf({ neighbours }: Situation): number {
  return neighbours[0]?.distance ?? Infinity;
}
