import type { GridProgress } from "../../server/grid-progress.js";
import { counted } from "../../shared/domain/counted.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { State } from "../widgets/marks.js";
import { brief } from "../widgets/quantities.js";

export function GridState({ grid, pill }: { grid: GridProgress; pill?: boolean }) {
  const { state, blocked, failed, points } = grid;
  if (state === "done" && failed > 0 && failed >= points)
    return (
      <State mark="failed" pill={pill}>
        all failed
      </State>
    );
  if (blocked && state !== "failed")
    return (
      <State mark="waiting" pill={pill}>
        blocked
      </State>
    );
  return (
    <State mark={state === "expanding" ? "queued" : state} pill={pill}>
      {state}
    </State>
  );
}

export function ProgressBar({ grid: { points, finished, failed, running } }: { grid: GridProgress }) {
  const parts = Object.entries({ done: finished - failed, failed, running }).filter(([, count]) => count > 0);
  return (
    <div
      class="progress"
      role="progressbar"
      aria-label="Finished points"
      aria-valuenow={finished}
      aria-valuemax={points}
    >
      {parts.map(([name, count]) => (
        <span key={name} class={name} style={{ width: `${(100 * count) / points}%` }} />
      ))}
    </div>
  );
}

export function rateText({ points_per_hour: rate }: GridProgress): string {
  if (rate === null) return "–";
  return `${rate < 10 ? brief(rate) : counted(Math.round(Number(rate.toPrecision(3))))} / h`;
}

export function timeLeftText({ time_left_s }: GridProgress): string {
  return time_left_s ? formatDuration(time_left_s) : "–";
}
