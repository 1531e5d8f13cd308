import type { GridProgress } from "../../server/grid-progress.js";
import { counted } from "../../shared/domain/counted.js";

/** Why a step of a point has not started. `crashes` are those that it has had. */
export function whyWaiting({ state, blocked, running }: GridProgress, crashes: number): string {
  if (state === "paused") return "The grid is paused.";
  if (state === "stopped") return "The grid is stopped. Restart it on its page.";
  if (blocked) return blocked;
  if (crashes > 0) return "Its last run crashed, and it will be tried again.";
  return running > 0
    ? `It starts when its turn comes and a slot is free. The grid has ${counted(running)} running.`
    : "It starts when a slot is free of the work of other grids.";
}
