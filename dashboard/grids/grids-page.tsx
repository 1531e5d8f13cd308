import type { GridProgress } from "../../server/grid-progress.js";
import { counted } from "../../shared/domain/counted.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { useLive } from "../api/use-answer.js";
import { gridAddress, useTitle } from "../shell/address.js";
import { useMayControl } from "../shell/session.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { State } from "../widgets/marks.js";
import { mainAxes } from "../widgets/quantities.js";
import { type Column, Table } from "../widgets/table.js";
import { GridState, ProgressBar, rateText, timeLeftText } from "./progress.js";

function axesText(axes: string[]): string {
  const named = mainAxes(axes);
  return named.join(" × ") + (named.length < axes.length ? ` and ${axes.length - named.length} more` : "");
}

const COLUMNS: Column<GridProgress>[] = [
  {
    title: "Grid",
    class: "name",
    cell: ({ grid, engine, axes }) => (
      <>
        <a href={gridAddress(grid)}>
          <b>{grid}</b>
        </a>
        <div class="hint">{[engine, axesText(axes)].filter(Boolean).join(" · ")}</div>
      </>
    ),
  },
  { title: "State", cell: (grid) => <GridState grid={grid} /> },
  {
    title: "Progress",
    class: "bar",
    cell: (grid) => (
      <>
        <ProgressBar grid={grid} />
        <div class="hint">
          {counted(grid.finished)} of {counted(grid.points)}
          {grid.failed > 0 && <span class="narrow-only">, {counted(grid.failed)} failed</span>}
          {grid.running > 0 && `, ${counted(grid.running)} running`}
          {grid.blocked && <span class="wide-only">. {grid.blocked}</span>}
        </div>
      </>
    ),
  },
  {
    title: "Failed",
    class: "number wide-only",
    cell: ({ failed }) => (failed > 0 ? <State mark="failed">{counted(failed)}</State> : "–"),
  },
  { title: "Rate", class: "number wide-only", cell: rateText },
  { title: "Time left", class: "number wide-only", cell: timeLeftText },
  { title: "CPU time", class: "number wide-only", cell: (grid) => formatDuration(grid.engine_cpu_s) },
];

export function GridsPage() {
  useTitle("Grids");
  const mayControl = useMayControl();
  const answer = useLive<{ grids: GridProgress[] }>("grids");
  const grids = answer.value?.grids;
  return (
    <>
      <div class="row">
        <h1>Grids</h1>
        {mayControl && (
          <a class="button primary push" href="#/submit">
            New grid
          </a>
        )}
      </div>
      <Card flush>
        {!grids && <Awaited answer={answer} what="the grids" />}
        {grids?.length === 0 && (
          <Empty title="No grids yet">
            <p>
              {mayControl ? (
                <>
                  <a href="#/submit">Write one here</a>, or run
                </>
              ) : (
                "They appear here once someone runs"
              )}{" "}
              <code>stargrid submit grid.yaml</code>
            </p>
          </Empty>
        )}
        {grids?.[0] && <Table class="grid-list" columns={COLUMNS} rows={grids.toReversed()} />}
      </Card>
    </>
  );
}
