import { useMemo, useRef } from "preact/hooks";
import type { GridMap } from "../../grids/status/grid-map.js";
import type { GridProgress } from "../../server/grid-progress.js";
import { counted } from "../../shared/domain/counted.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { gridPath } from "../api/paths.js";
import { json } from "../api/request.js";
import { useAnswer } from "../api/use-answer.js";
import { RampKey } from "../plots/ramp.js";
import { choose, useChoices } from "../shell/address.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { State } from "../widgets/marks.js";
import { AxisName, axisValue, brief, percent } from "../widgets/quantities.js";
import { shadingOf } from "./draw-points.js";
import { KielDiagram, zoomMap } from "./kiel-diagram.js";
import { type MapAxis, MOST_CHOICES, otherAxes, settle, sliceAt } from "./slice.js";

const TITLE = "Kiel diagram";
const RESTING_MAP_MS = 60_000;
const MEASURES = [
  {
    column: "cpu_s",
    label: "CPU time",
    format: (s: number) => (s < 1 ? `${brief(s)} s` : formatDuration(s)),
  },
  { column: "flux_error", label: "Flux error", format: percent },
] as const;

export function MapCard({ grid }: { grid: GridProgress }) {
  const answer = useMap(grid);
  if (answer.value?.points) return <Explorer grid={grid.grid} map={answer.value} />;
  return (
    <Card title={TITLE}>
      {answer.value ? (
        <Empty title="No points yet">They appear here once the grid has been expanded or filled.</Empty>
      ) : (
        <Awaited answer={answer} what="the points" />
      )}
    </Card>
  );
}

/** A map is costly, so one of a resting grid is seldom asked for again while it agrees with the grid's counts. */
function useMap(grid: GridProgress) {
  const latest = useRef(grid);
  latest.current = grid;
  const held = useRef<{ map: GridMap; at: number }>(null);
  async function ask(signal: AbortSignal) {
    const { current } = held;
    if (current && Date.now() - current.at < RESTING_MAP_MS && rests(current.map, latest.current))
      return current.map;
    const map = await json<GridMap>(gridPath(grid.grid, "map"), { signal, patient: true });
    held.current = { map, at: Date.now() };
    return map;
  }
  return useAnswer(grid.grid, ask, { live: true });
}

function rests(map: GridMap, grid: GridProgress): boolean {
  const { done, failed, queued, running } = tally(map, map.state.keys());
  const open = queued + running + grid.queued + grid.running;
  return (
    open === 0 && map.points === grid.points && failed === grid.failed && done + failed === grid.finished
  );
}

function tally({ states, state }: GridMap, rows: Iterable<number>) {
  const counts = { waiting: 0, queued: 0, running: 0, done: 0, failed: 0 };
  for (const row of rows) counts[states[state[row] as number] ?? "waiting"]++;
  return counts;
}

function Explorer({ grid, map }: { grid: string; map: GridMap }) {
  const choices = useChoices();
  const axes = otherAxes(map);
  const chosen = axes.map(({ name }) => choices.get(name)).join();
  const { places, slice, counts } = useMemo(() => {
    const places = settle(map, (axis) => choices.get(axis));
    const slice = sliceAt(map, places);
    return { places, slice, counts: tally(map, slice.rows) };
  }, [map, chosen]);
  const measure = MEASURES.find(({ column }) => column === choices.get("colour"));
  const shading = useMemo(() => {
    const done = map.states.indexOf("done");
    return (
      measure &&
      shadingOf(
        map[measure.column],
        slice.rows.filter((row) => map.state[row] === done),
      )
    );
  }, [map, slice, measure]);

  const tools = (
    <>
      {axes.map((axis, i) => (
        <Selector key={axis.name} axis={axis} place={places[i]} />
      ))}
      <label>
        Colour
        <select
          value={measure?.column ?? ""}
          onChange={(event) => choose({ colour: event.currentTarget.value || undefined })}
        >
          <option value="">State</option>
          {MEASURES.map(({ column, label }) => (
            <option key={column} value={column}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <button type="button" disabled={!choices.has("teff")} onClick={() => zoomMap()}>
        Reset zoom
      </button>
    </>
  );
  return (
    <Card title={TITLE} tools={tools}>
      {slice.rows.length === 0 ? (
        <Empty title="No points have these values">Choose another value of an axis.</Empty>
      ) : (
        <KielDiagram grid={grid} map={map} slice={slice} shading={shading} />
      )}
      <div class="row legend">
        {measure && shading && (
          <RampKey
            label={`${measure.label} (log scale)`}
            low={measure.format(shading.range[0])}
            high={measure.format(shading.range[1])}
          />
        )}
        {measure && !shading && <span class="muted">No finished point here has this value.</span>}
        {map.states
          .filter((state) => counts[state] > 0 && !(shading && state === "done"))
          .map((state) => (
            <State key={state} mark={state}>
              {counted(counts[state])} {state}
            </State>
          ))}
        <span class="hint push wide-only">
          Click a point to open it, or drag to zoom. Keys: arrows, Enter, + − 0
        </span>
      </div>
    </Card>
  );
}

function Selector({ axis: { name, values }, place }: { axis: MapAxis; place: number | undefined }) {
  const [only] = values;
  if (values.length === 1 && only !== undefined && place !== undefined)
    return (
      <span class="hint">
        <AxisName axis={name} /> = {axisValue(name, only)}
      </span>
    );
  return (
    <label>
      <AxisName axis={name} />
      <select
        value={values[place ?? -1] ?? "all"}
        onChange={(event) => choose({ [name]: event.currentTarget.value })}
      >
        {values.length <= MOST_CHOICES &&
          values.map((value) => (
            <option key={value} value={value}>
              {axisValue(name, value)}
            </option>
          ))}
        <option value="all">all</option>
      </select>
    </label>
  );
}
