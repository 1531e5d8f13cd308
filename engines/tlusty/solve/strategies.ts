import type { Keywords } from "../../../shared/domain/grid-spec.js";
import type { Attempt } from "../../../shared/domain/model-result.js";
import { eddingtonGamma } from "../../physics/eddington.js";
import { nextStone } from "./continuation.js";
import { type Remedy, type Run, type Situation, type Source, sketchName } from "./plan.js";
import { hasFailedEarly, isAlmostThere, isShifted, mayHaveMaser, SHIFTED, saw, UNSTABLE } from "./signs.js";
import { DAMPED, divisionAt, FULL_CONVECTION, PLAIN, quickAt, RYBICKI, STEADY, sketchFor } from "./tuning.js";

/** From further than this, in safe steps, a seed is no better than the cold chain. */
export const REACH = 4.5;
/** With no more doubt than this, a seed is off by some 15% at most, and a sketch would cost more than it saves. */
const SURE = 0.008;
/** A first iteration that changes anything by more than this had a poor start. */
const POOR_START = 0.35;
/** A share of gravity at which radiation pressure is within the tolerance of a model. */
const SLIGHT_RADIATION = 1e-3;

/** In parts of a depth step. A tenth of a step moves the core of Hα by 0.2%, and the rest of a spectrum by less. */
const SHIFTS = [-0.06, 0.06, -0.03, 0.03];

/** A failed early step can still lead to a good model. */
const COLD_CHAIN: Remedy = {
  name: "the cold chain",
  pastEddington: true,
  when: () => true,
  next: inTurn((now) => chainOf(now, (run) => ({ ...run, preparatory: run.step !== now.final }))),
};

/** For an engine that takes neither seeds nor keywords of ours. */
export const CHAIN_ALONE = [COLD_CHAIN];

/**
 * The ways to a model. After each failure the first row that applies and is not used up is taken, so a row
 * needs only to say when it helps. Every keyword here is numerical: the last run of each row has the user's
 * physics and the full test. The remedies are those of Hubeny & Lanz (2017), Paper III, §10 and §15.
 */
export const LADDER: Remedy[] = [
  { ...COLD_CHAIN, when: (now) => now.start === "cold" },
  ...SHIFTS.map(shiftedDepths),
  {
    name: "more iterations",
    times: 3,
    pastEddington: true,
    when: (now) => now.has.latest && isAlmostThere(now),
    next: inTurn((now) => [
      {
        ...finalRun(now, "latest", { ...keywordsBefore(now), NITER: 60 }),
        linearised: true,
        keepsOrigin: true,
      },
    ]),
  },
  {
    name: "a start from the neighbours",
    pastEddington: true,
    when: (now) => nearestOf(now) <= (now.start === "seed" ? Number.MAX_VALUE : REACH),
    // More neighbours may have come by the time that a checkpoint is taken up, but the first run has set the course.
    next: inTurn((now, [first]) =>
      quickRuns(now, "neighbours", first ? first.step !== sketchName(now.final) : now.doubt <= SURE),
    ),
  },
  {
    name: "all depths and lines from the start",
    pastEddington: true,
    when: (now) => now.has.origin && now.attempts.at(-1)?.step === sketchName(now.final),
    next: inTurn((now) => withRestart({ ...finalRun(now, "origin", STEADY), linearised: true })),
  },
  {
    name: "the cold chain, with a quick last step",
    when: (now) => now.start === "auto",
    next: inTurn((now) => chainOf(now, (run) => (run.step === now.final ? quickRuns(now, run.from) : run))),
  },
  {
    name: "convection without Rybicki's scheme",
    when: (now) => now.convection && hasFailedEarly(now),
    next: inTurn((now) => chainOf(now, (run) => ({ ...run, tuning: FULL_CONVECTION }))),
  },
  {
    name: "Rybicki's scheme for the first steps",
    when: (now) => hasFailedEarly(now),
    next: inTurn((now) => chainOf(now, (run) => rybickiUnlessFinal(now, run))),
  },
  {
    name: "a deeper division of the energy equation",
    when: (now) => now.has.origin && saw(now, [...UNSTABLE, "flux", "slow"]),
    next: inTurn((now) => [{ ...finalRun(now, "origin", divisionAt(1)), linearised: true }]),
  },
  {
    name: "acceleration off",
    when: (now) => now.has.origin && saw(now, [...UNSTABLE, "stopped"]),
    next: inTurn((now) => withRestart(finalRun(now, "origin", PLAIN))),
  },
  {
    name: "damping",
    when: (now) => now.has.origin && saw(now, UNSTABLE),
    next: inTurn((now) => withRestart(finalRun(now, "origin", DAMPED))),
  },
  { ...COLD_CHAIN, pastEddington: false, when: (now) => now.start === "auto" },
  {
    name: "the nearest model alone",
    when: (now) => now.neighbours.length > (nearestOf(now) <= REACH ? 1 : 0),
    next: inTurn((now) => withRestart(finalRun(now, "nearest"))),
  },
  {
    name: "another seed",
    when: (now) => now.neighbours.length > 1,
    next: inTurn((now) => withRestart(finalRun(now, "second nearest"))),
  },
  {
    name: "Rybicki's scheme throughout",
    when: (now) => now.start !== "seed" && !now.final.lte && saw(now, [...UNSTABLE, "flux", "slow"]),
    next: inTurn((now) => [
      ...chainOf(now, (run) => ({ ...run, tuning: { ...RYBICKI, NITER: 20 }, preparatory: true })),
      { ...finalRun(now, "latest", divisionAt(3)), linearised: true },
    ]),
  },
  {
    name: "steps from the nearest model",
    when: (now) => now.neighbours.length > 0,
    next(now, own) {
      const anchor = own[0]?.seeds[0]?.params ?? now.neighbours[0]?.coords;
      const params = anchor && nextStone(anchor, now.point, own);
      const from = own.some(({ verdict }) => verdict.converged) ? "stone" : "nearest";
      const tuning = now.convection ? FULL_CONVECTION : { NITER: 60 };
      return params && { ...finalRun(now, from, tuning), linearised: true, params };
    },
  },
];

/**
 * Where a maser cancels the other opacity at just one of the depths, the source function has a pole there, which
 * throws the iterations off whatever the keywords. The same run then converges on depths that lie a little aside.
 */
function shiftedDepths(shift: number, i: number): Remedy {
  return {
    name: `${SHIFTED} ${shift < 0 ? "up" : "down"} by ${Math.abs(shift)} of a step`,
    pastEddington: true,
    when: (now) => now.has.origin && mayHaveMaser(now),
    next: inTurn((now) =>
      withRestart({
        ...finalRun(now, "origin", keywordsBefore(now)),
        linearised: true,
        shift,
        keepsOrigin: true,
        endsOnRelapse: now.isHydrogenHelium && i < SHIFTS.length - 1,
      }),
    ),
  };
}

/** Whatever the run before was held to, the next has the user's test. */
function keywordsBefore({ attempts }: Situation): Keywords {
  const { CHMAX: _, ...keywords } = attempts.at(-1)?.keywords ?? {};
  return keywords;
}

/** A fixed list of runs, which ends at the first whose result is of no use to the next. */
function inTurn(runsOf: (now: Situation, own: Attempt[]) => Run[]): Remedy["next"] {
  return (now, own) => {
    const runs = runsOf(now, own).flatMap((run) => neverEndingOnRybicki(now, run));
    const isUsable = ({ verdict }: Attempt, i: number) =>
      verdict.converged ||
      runs[i]?.preparatory ||
      (verdict.symptom === "slow" && runs[i]?.step !== now.final);
    return own.every(isUsable) ? runs[own.length] : undefined;
  };
}

/** Where radiation pressure matters, TLUSTY 205's Rybicki scheme converges to another model than the default does. */
function neverEndingOnRybicki(now: Situation, run: Run): Run[] {
  const isRybicki = (run.tuning?.IFRYB ?? (now.convection && run.step.lte ? 1 : 0)) === 1;
  // No other scheme holds a convection zone in LTE.
  const isHarmless = now.convection && eddingtonGamma(now.point) < SLIGHT_RADIATION;
  if (!isRybicki || isHarmless || run.step !== now.final || run.preparatory) return [run];
  return [{ ...run, preparatory: true }, finalRun(now, "latest", now.convection ? FULL_CONVECTION : PLAIN)];
}

function chainOf({ chain }: Situation, adapt: (run: Run) => Run | Run[]): Run[] {
  return chain.flatMap((step, i) => adapt({ step, from: i === 0 ? "grey" : "latest" }));
}

function finalRun({ final }: Situation, from: Source, tuning: Keywords = {}): Run {
  return { step: final, from, tuning };
}

/**
 * TLUSTY fixes its line profiles, and which lines it drops as weak, from the model that it starts with. A poor
 * start so leaves errors that no CHMAX removes, and the step is run again from its own result.
 */
function withRestart(run: Run): Run[] {
  return run.step.lines
    ? [
        { ...run, restartAbove: POOR_START },
        { ...run, from: "latest" },
      ]
    : [run];
}

function quickRuns(now: Situation, from: Source, isSure = false): Run[] {
  // Acceleration upsets a convection zone that is still moving.
  if (now.convection) return [finalRun(now, from, PLAIN)];
  if (now.final.lte || !now.final.lines) return [finalRun(now, from)];
  const quick = { ...finalRun(now, from, quickAt(now)), linearised: true };
  // A grey start makes its own depth scale, which must not be a sketch's.
  if (from === "grey") return withRestart({ ...quick, tuning: STEADY });
  // With metals a run is too dear to end on a suspicion.
  const watched = { ...quick, endsOnRelapse: now.isHydrogenHelium && !now.attempts.some(isShifted) };
  if (isSure) return withRestart(watched);
  const sketch = { ...quick, tuning: sketchFor(now), sketch: true };
  return [sketch, ...withRestart({ ...watched, from: now.has.sketch ? "sketch" : "latest" })];
}

function rybickiUnlessFinal(now: Situation, run: Run): Run | Run[] {
  if (run.step !== now.final) return { ...run, tuning: RYBICKI, preparatory: true };
  return run.step.lte ? { ...run, tuning: RYBICKI } : quickRuns(now, run.from);
}

function nearestOf({ neighbours }: Situation): number {
  return neighbours[0]?.distance ?? Infinity;
}
