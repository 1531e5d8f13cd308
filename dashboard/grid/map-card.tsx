import { useMemo } from "preact/hooks";
import type { GridMap } from "../../grids/status/grid-map.js";
import { counted } from "../../shared/domain/counted.js";
import { formatDuration } from "../../shared/domain/durations.js";
import type { Answer } from "../api/use-answer.js";
import { RampKey } from "../plots/ramp.js";
import { choose, useChoices } from "../shell/address.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { State } from "../widgets/marks.js";
import { AxisName, axisValue, brief, mainAxes, percent } from "../widgets/quantities.js";
import { rankOf, shadingOf } from "./draw-points.js";
import { KielDiagram } from "./kiel-diagram.js";
import { useMapView, zoomMap } from "./map-view.js";
import {
  countStates,
  type MapAxis,
  MOST_CHOICES,
  otherAxes,
  shownValues,
  sliceAt,
  stateAt,
  topmost,
} from "./slice.js";

const TITLE = "Kiel diagram";
const MEASURES = [
  {
    column: "cpu_s",
    label: "CPU time",
    format: (s: number) => (s < 1 ? `${brief(s)} s` : formatDuration(s)),
  },
  { column: "flux_error", label: "Flux error", format: percent },
] as const;

export function MapCard({ grid, answer }: { grid: string; answer: Answer<GridMap> }) {
  if (answer.value?.points) return <LoadedMap grid={grid} map={answer.value} />;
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

function LoadedMap({ grid, map }: { grid: string; map: GridMap }) {
  const choices = useChoices();
  const axes = otherAxes(map);
  const chosen = axes.map(({ name }) => choices.get(name)).join();
  const { places, slice, counts } = useMemo(() => {
    const places = shownValues(map, (axis) => choices.get(axis));
    const slice = sliceAt(map, places);
    return { places, slice, counts: countStates(map, slice.rows) };
  }, [map, chosen]);
  const measure = MEASURES.find(({ column }) => column === choices.get("colour"));
  const { drawn, shading } = useMemo(() => {
    const values = measure && map[measure.column];
    const drawn = topmost(map, slice, rankOf(map, values));
    const done = drawn.rows.filter((row) => stateAt(map, row) === "done");
    return { drawn, shading: values && shadingOf(values, done) };
  }, [map, slice, measure]);
  const view = useMapView(map);
  const named = mainAxes(map.axes.map(({ name }) => name));

  const tools = (
    <>
      {axes.map(
        (axis, i) =>
          (axis.values.length > 1 || named.includes(axis.name)) && (
            <Selector key={axis.name} axis={axis} place={places[i]} />
          ),
      )}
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
      <span class="row tight">
        <button type="button" aria-label="Zoom in" onClick={() => view.zoom(0.5)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" disabled={!view.isZoomed} onClick={() => view.zoom(2)}>
          −
        </button>
        <button type="button" disabled={!view.isZoomed} onClick={() => zoomMap()}>
          Reset zoom
        </button>
      </span>
    </>
  );
  const overlaps = drawn.rows.length < slice.rows.length;
  return (
    <Card title={TITLE} tools={tools}>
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
      {slice.rows.length === 0 ? (
        <Empty title="No points have these values">Choose another value of an axis.</Empty>
      ) : (
        <KielDiagram grid={grid} map={map} slice={drawn} view={view} shading={shading} />
      )}
      {overlaps && (
        <p class="hint">
          Where points share a position, one is shown: a failed one, or else{" "}
          {measure ? "the one with the largest value" : "one that is not done yet"}.
        </p>
      )}
    </Card>
  );
}

function Selector({ axis: { name, values, index }, place }: { axis: MapAxis; place: number | undefined }) {
  const [only] = values;
  if (values.length === 1 && only !== undefined && !index.includes(-1))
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
