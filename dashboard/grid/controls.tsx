import type { GridProgress } from "../../server/grid-progress.js";
import { gridPath } from "../api/paths.js";
import { json, request } from "../api/request.js";
import { type Choices, go } from "../shell/address.js";
import { useMayControl } from "../shell/session.js";
import { Action } from "../widgets/action.js";
import { plural } from "../widgets/quantities.js";
import { ExportButton } from "./export-button.js";

export function Controls({ grid: progress }: { grid: GridProgress }) {
  const { grid, state, models } = progress;
  const moving = state === "running" || state === "expanding";
  const post = (action: string) => () => request(gridPath(grid, action), { method: "POST" });
  async function remove() {
    await request(gridPath(grid), { method: "DELETE" });
    go("#/");
    return `Deleted ${grid}.`;
  }
  return (
    <div class="row tight push">
      {models > 0 && <ExportButton grid={grid} hasSpectra={progress.spectra > 0} />}
      {useMayControl() && (
        <>
          <a class="button" href={`#/submit/${encodeURIComponent(grid)}`}>
            Edit
          </a>
          {(moving || state === "paused") && (
            <>
              <Action act={post(moving ? "pause" : "resume")}>{moving ? "Pause" : "Resume"}</Action>
              <Action
                act={post("stop")}
                confirm={{
                  title: `Stop ${grid}?`,
                  text: "Running points finish and all results are kept. The grid goes on only if it is submitted again.",
                }}
              >
                Stop
              </Action>
            </>
          )}
          {state === "failed" && <Retry grid={grid} which={{}} />}
          <Action
            class="danger"
            act={remove}
            confirm={{
              title: `Delete ${grid}?`,
              text: `This removes the grid and its results (${plural(models, "model")}) for good. Other grids keep theirs.`,
            }}
          >
            Delete
          </Action>
        </>
      )}
    </div>
  );
}

/** `which` holds a kind of failure, or the values of axes. */
export function Retry({ grid, which, label = "Retry" }: { grid: string; which: Choices; label?: string }) {
  async function retry() {
    const { retried } = await json<{ retried: number }>(gridPath(grid, "retry", which), { method: "POST" });
    return `${plural(retried, "failure")} will be tried again.`;
  }
  return useMayControl() ? <Action act={retry}>{label}</Action> : null;
}
