import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { coldChain } from "../../../../engines/tlusty/input/template.js";
import { isHopeless, isRelapsing } from "../../../../engines/tlusty/solve/hopeless.js";
import { nextRun } from "../../../../engines/tlusty/solve/next-run.js";
import { isBinding, sketchName } from "../../../../engines/tlusty/solve/plan.js";
import { krige } from "../../../../engines/tlusty/solve/seed-weights.js";
import { LADDER } from "../../../../engines/tlusty/solve/strategies.js";
import { symptomSchema } from "../../../../shared/domain/model-result.js";
import type { Params } from "../../../../shared/domain/params.js";
import { scaledDistance } from "../../../../shared/domain/scaled-axes.js";

const point = { teff: 20000, logg: 5, loghe: 1 };

/** Climbs the ladder with `symptomOf` in place of TLUSTY, and returns each run with its remedy. */
function climb(
  symptomOf,
  {
    start = "auto",
    seeds = [] as Params[],
    firstChange = 0.1,
    lte = false,
    history = new Array(10).fill(firstChange),
  } = {},
) {
  const neighbours = seeds.map((coords) => ({ coords, distance: scaledDistance(point, coords) }));
  const chain = coldChain({ lte, lines: !lte });
  const has = { latest: true, origin: false, sketch: false };
  const now = {
    point,
    start,
    chain,
    final: chain[chain.length - 1],
    convection: false,
    isHydrogenHelium: true,
    neighbours,
    doubt: krige(point, seeds).doubt,
    attempts: [],
    has,
  };
  const runs = [];
  for (let next = nextRun(LADDER, now, []); next; next = nextRun(LADDER, now, next.rungs)) {
    const run = { ...next.run, remedy: next.rungs.at(-1)?.remedy };
    const symptom = symptomOf(run, runs.length);
    runs.push(run);
    const isFinal = run.step === now.final && !run.preparatory && (run.params ?? point) === point;
    if (isFinal && !symptom && isBinding(run, history)) return { runs, solved: true };
    has.origin ||= isFinal;
    if (run.sketch) has.sketch = !symptom;
    now.attempts.push({
      step: run.sketch ? sketchName(run.step) : run.step.name,
      params: run.params ?? point,
      seeds: [],
      remedy: run.remedy,
      keywords: run.tuning ?? {},
      verdict: symptom ? { converged: false, symptom, reason: "" } : { converged: true },
      history,
      cpu_s: 1,
    });
  }
  return { runs, solved: false };
}

const near = { ...point, loghe: 0 };
const around = [0.9, 1.1].map((loghe) => ({ ...point, loghe }));

test("auto starts from near neighbours and not from far ones; seed does from both; cold from neither", () => {
  const firstOf = (start, loghe) =>
    climb(() => undefined, { start, seeds: [{ ...point, loghe }] }).runs[0].from;
  expect([firstOf("auto", 0), firstOf("auto", -4)]).toEqual(["neighbours", "grey"]);
  expect([firstOf("seed", 0), firstOf("seed", -4)]).toEqual(["neighbours", "neighbours"]);
  expect([firstOf("cold", 0), firstOf("cold", -4)]).toEqual(["grey", "grey"]);
});

test("the stock chain has no keywords of ours, and goes on past a failed step", () => {
  const { runs, solved } = climb(({ step }) => step.lte && "stalled", { start: "cold" });
  expect(solved).toBe(true);
  expect(runs.map((run) => [run.step.name, run.tuning, run.linearised])).toEqual(
    ["lte", "nc", "nl"].map((name) => [name, undefined, undefined]),
  );
});

test("a failed lte step is tried again with Rybicki's scheme", () => {
  const { runs, solved } = climb(({ step, tuning }) => step.lte && !tuning?.IFRYB && "runaway");
  expect(solved).toBe(true);
  expect(runs.map(({ step }) => step.name)).toEqual(["lte", "lte", "nc", "nl", "nl"]);
});

test("a run that began far from its solution is run again from its result", () => {
  const sourcesAfter = (firstChange) =>
    climb(() => undefined, { seeds: around, firstChange }).runs.map(({ from }) => from);
  expect([sourcesAfter(0.1), sourcesAfter(2)]).toEqual([["neighbours"], ["neighbours", "latest"]]);
});

test("a doubtful seed is sketched first, and a failed sketch gives way to a full run from the same start", () => {
  const sourcesOf = (symptomOf) => climb(symptomOf, { seeds: [near] }).runs.map(({ from }) => from);
  expect(sourcesOf(() => undefined)).toEqual(["neighbours", "sketch"]);
  expect(sourcesOf(({ sketch }) => sketch && "slow")).toEqual(["neighbours", "origin"]);
});

test("a sketch is used although its neighbours have become sure since", () => {
  const chain = coldChain({ lte: false, lines: true });
  const final = chain[2];
  const attempts = [{ step: sketchName(final), verdict: { converged: true }, history: [0.01], cpu_s: 1 }];
  const neighbours = around.map((coords) => ({ coords, distance: 0.2 }));
  const has = { latest: false, origin: true, sketch: true };
  const now = { point, start: "auto", chain, final, convection: false, neighbours, doubt: 0, attempts, has };
  expect(nextRun(LADDER, now, [{ remedy: "a start from the neighbours", after: 0 }]).run.from).toBe("sketch");
});

test("an LTE model that needed Rybicki's scheme ends on a run without it", () => {
  const { runs, solved } = climb((_, n) => n === 0 && "runaway", { lte: true });
  expect(solved).toBe(true);
  expect(runs.map(({ tuning }) => tuning?.IFRYB)).toEqual([undefined, 1, undefined]);
});

test("a slow run is continued from where it ended", () => {
  const { runs } = climb((_, n) => n === 0 && "slow", { seeds: around });
  expect(runs.map(({ from }) => from)).toEqual(["neighbours", "latest"]);
});

const RELAPSE = [0.16, 0.038, 0.0058, 0.029, 0.07];

test("a relapse is met with the same run on shifted depths, the last of which may run its course", () => {
  const { runs } = climb(() => "stalled", { seeds: around, history: RELAPSE });
  expect(runs.slice(0, 5).map(({ shift, endsOnRelapse }) => [shift, endsOnRelapse])).toEqual([
    [undefined, true],
    [-0.06, true],
    [0.06, true],
    [-0.03, true],
    [0.03, false],
  ]);
  expect(runs.slice(5).filter(({ shift, endsOnRelapse }) => shift || endsOnRelapse)).toEqual([]);
  expect(runs[1]).toMatchObject({ from: "origin", tuning: runs[0].tuning });
});

test("depths are shifted for a model that broke down once near its solution, and for no other failure", () => {
  const isShifted = (symptom, options) =>
    climb(() => symptom, { seeds: around, ...options }).runs.some(({ shift }) => shift);
  expect(isShifted("not_finite", { history: [0.05, 0.005, 0.0007] })).toBe(true);
  expect(isShifted("not_finite", { history: [3, 0.5, null] })).toBe(false);
  expect(isShifted("slow", { history: [...RELAPSE, 0.01, 0.0012] })).toBe(false);
  expect(isShifted("flux", { history: RELAPSE })).toBe(false);
  expect(isShifted("stalled", { history: RELAPSE, lte: true })).toBe(false);
});

test("steps from a converged model halve until they hold", () => {
  let reached = near;
  const { runs, solved } = climb(
    ({ params }) => {
      if (!params || scaledDistance(params, reached) > 0.3) return "runaway";
      reached = params;
      return undefined;
    },
    { start: "seed", seeds: [near] },
  );
  expect(solved).toBe(true);
  expect(runs.flatMap(({ params }) => params?.loghe ?? [])).toEqual([
    0.5, 0.25, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1,
  ]);
});

test.each(["eddington", "time_limit"])("%s ends the climb at once", (symptom) => {
  expect(climb(() => symptom, { seeds: [near] }).runs).toHaveLength(1);
});

test("whatever the symptoms, a climb is bounded, and only the user's physics and the full test end it", () => {
  const symptoms = fc.array(fc.constantFrom(undefined, ...symptomSchema.options), {
    minLength: 60,
    maxLength: 60,
  });
  const holds = fc.property(symptoms, fc.constantFrom("auto", "cold", "seed"), (list, start) => {
    const { runs, solved } = climb((_, n) => list[n], { start, seeds: [near, { ...near, logg: 6 }] });
    expect(runs.length).toBeLessThanOrEqual(40);
    if (start === "seed") expect(runs.map(({ from }) => from)).not.toContain("grey");
    const changesTheAnswer = /^(CHMAX|ND|NMU|IFRYB|XGRAD|HMIX0|IFIXMO|INRE|NRETC)$/;
    if (solved)
      expect(Object.keys(runs.at(-1).tuning ?? {}).filter((key) => changesTheAnswer.test(key))).toEqual([]);
  });
  fc.assert(holds, { seed: 2, numRuns: 500 });
});

test.each([
  [false, "grows for a while", [1.2, 2, 5, 11, 20, 29, 8, 2, 0.5]],
  [false, "falls from a great height", [3e9, 1e8, 4e6, 2e5, 2e4]],
  [false, "creeps", new Array(30).fill(0.01)],
  [true, "explodes", [3, 2e4, 1e6, 3e5, 4e9]],
  [true, "thrashes", [27, 10, 14, 12, 26, 250, 100, 1300, 97, 57, 210, 17, 36, 15, 19]],
])("hopeless is %s for a run that %s", (expected, _, history) => {
  expect(history.some((_, i) => isHopeless(history.slice(0, i + 1)))).toBe(expected);
});

test.each([
  [false, "grows for a while", [1.2, 0.3, 5, 11, 20, 29, 8, 2, 0.5]],
  [false, "is jolted by Ng acceleration", [0.69, 0.14, 0.05, 0.0044, 0.0027, 0.011]],
  [false, "jumps far below the usual CHMAX", [0.01, 1e-3, 2e-5, 2e-4]],
  [false, "has recovered", [...RELAPSE, 0.004]],
  [true, "is thrown off its solution", RELAPSE],
])("a relapse is %s for a run that %s", (expected, _, history) => {
  expect(isRelapsing(history)).toBe(expected);
});
