import { z } from "zod";
import type { Attempt } from "../../../shared/domain/model-result.js";
import type { Run, Situation, Strategy } from "./plan.js";
import { isFatal } from "./signs.js";

const MOST_RUNS = 40;
/** A point fails once it has used this many times the CPU of its slowest iteration. A cold chain takes about 25. */
const MOST_ITERATIONS = 500;

/** The strategies taken so far, each with the number of runs that came before it. One with no usable start is abandoned. */
export const takenSchema = z.array(
  z.object({ strategy: z.string(), after: z.number(), abandoned: z.boolean().optional() }),
);
export type Taken = z.infer<typeof takenSchema>;

/** The next run of the current strategy, or else the first of the next that applies. Undefined: give up. */
export function nextRun(
  strategies: Strategy[],
  now: Situation,
  taken: Taken,
): { run: Run; strategy: Strategy; taken: Taken } | undefined {
  if (isSpent(now.attempts)) return undefined;
  const last = taken.at(-1);
  const current = last?.abandoned ? undefined : strategies.find(({ id }) => id === last?.strategy);
  const following = current?.next(now, now.attempts.slice(last?.after));
  if (current && following && canStart(following, now)) return { run: following, strategy: current, taken };
  for (const strategy of strategies) {
    const { id, times = 1 } = strategy;
    if (taken.filter((entry) => entry.strategy === id).length >= times || !strategy.when(now)) continue;
    const run = strategy.next(now, []);
    if (run && canStart(run, now))
      return { run, strategy, taken: [...taken, { strategy: id, after: now.attempts.length }] };
  }
  return undefined;
}

/** The neighbours that a strategy began with may have been deleted since. */
function canStart({ from }: Run, { neighbours, has }: Situation): boolean {
  switch (from) {
    case "grey":
      return true;
    case "neighbours":
    case "nearest":
      return neighbours.length > 0;
    case "second nearest":
      return neighbours.length > 1;
    default:
      return has(from);
  }
}

function isSpent(attempts: Attempt[]): boolean {
  const symptoms = attempts.flatMap(({ verdict }) => (verdict.converged ? [] : [verdict.symptom]));
  const cpuS = attempts.reduce((sum, { cpu_s }) => sum + cpu_s, 0);
  const iterationS = Math.max(0, ...attempts.map(({ cpu_s, history }) => cpu_s / (history.length || 1)));
  return (
    attempts.some(isFatal) ||
    // A hang costs the whole of the allowed silence.
    symptoms.filter((symptom) => symptom === "hung").length > 1 ||
    attempts.length >= MOST_RUNS ||
    cpuS > MOST_ITERATIONS * iterationS
  );
}
