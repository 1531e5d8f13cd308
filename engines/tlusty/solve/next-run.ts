import { z } from "zod";
import type { Attempt } from "../../../shared/domain/model-result.js";
import type { Remedy, Run, Situation } from "./plan.js";

const MOST_RUNS = 40;
/** The CPU time of one climb, in the dearest iterations that it has seen. A cold chain takes about 25. */
const MOST_ITERATIONS = 500;

/** The remedies taken so far, each with the number of runs that came before it. */
export const rungsSchema = z.array(z.object({ remedy: z.string(), after: z.number() }));
export type Rungs = z.infer<typeof rungsSchema>;

/** The next run of the current remedy, or else the first of the next that applies. Undefined: give up. */
export function nextRun(
  ladder: Remedy[],
  now: Situation,
  rungs: Rungs,
): { run: Run; rungs: Rungs } | undefined {
  if (isSpent(now.attempts)) return undefined;
  const isPossible = (run: Run | undefined): run is Run =>
    run !== undefined && (run.from !== "latest" || now.has.latest);
  const rung = rungs.at(-1);
  const current = ladder.find(({ name }) => name === rung?.remedy);
  const following = current?.next(now, now.attempts.slice(rung?.after));
  if (isPossible(following)) return { run: following, rungs };
  for (const { name, times = 1, when, next } of ladder) {
    if (rungs.filter(({ remedy }) => remedy === name).length >= times || !when(now)) continue;
    const run = next(now, []);
    if (isPossible(run)) return { run, rungs: [...rungs, { remedy: name, after: now.attempts.length }] };
  }
  return undefined;
}

function isSpent(attempts: Attempt[]): boolean {
  const symptoms = attempts.flatMap(({ verdict }) => (verdict.converged ? [] : [verdict.symptom]));
  const cpuS = attempts.reduce((sum, { cpu_s }) => sum + cpu_s, 0);
  const iterationS = Math.max(0, ...attempts.map(({ cpu_s, history }) => cpu_s / (history.length || 1)));
  return (
    symptoms.includes("eddington") ||
    symptoms.includes("time_limit") ||
    // A hang costs the whole of the allowed silence.
    symptoms.filter((symptom) => symptom === "hung").length > 1 ||
    attempts.length >= MOST_RUNS ||
    cpuS > MOST_ITERATIONS * iterationS
  );
}
