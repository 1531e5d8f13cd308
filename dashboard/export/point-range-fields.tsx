import { useMemo } from "preact/hooks";
import type { GridMap } from "../../grids/status/grid-map.js";
import { counted, plural } from "../../shared/domain/counted.js";
import type { Range } from "../plots/ranges.js";
import { AxisName } from "../widgets/quantities.js";
import { type Bounds, countWithin, wholeBounds } from "./selection.js";

interface Props {
  map: GridMap;
  bounds: Bounds;
  inView: Bounds;
  /** What the chosen format writes for a point. */
  holds: "spectra" | "models" | "points";
  onBounds(bounds: Bounds): void;
}

/** The part of a grid to export, and how many points it has. */
export function PointRangeFields({ map, bounds, inView, holds, onBounds }: Props) {
  const counts = useMemo(() => countWithin(map, bounds), [map, bounds]);
  const lacking = counts.points - counts[holds];
  const end = (axis: string, range: Range, i: 0 | 1) => (
    <input
      type="number"
      step="any"
      aria-label={`${axis} ${i === 0 ? "from" : "to"}`}
      // A field that is being typed in keeps its own text, such as a lone minus sign.
      ref={(input) => {
        if (input && input !== document.activeElement) input.valueAsNumber = range[i];
      }}
      onInput={({ currentTarget }) =>
        onBounds({ ...bounds, [axis]: range.with(i, currentTarget.valueAsNumber) as Range })
      }
    />
  );
  return (
    <fieldset class="stack">
      <legend>Points</legend>
      <div class="fields">
        {Object.entries(bounds).map(([axis, range]) => (
          <div key={axis}>
            <AxisName axis={axis} />
            <div class="ends">
              {end(axis, range, 0)}–{end(axis, range, 1)}
            </div>
          </div>
        ))}
      </div>
      <div class="row tight">
        <span role="status">
          <b>
            {counted(counts.points)} of {plural(map.points, "point")}
          </b>
          {lacking > 0 && `, ${counted(lacking)} without a ${holds === "spectra" ? "spectrum" : "model"}`}
        </span>
        <button type="button" class="push" onClick={() => onBounds(inView)}>
          Points in view
        </button>
        <button type="button" onClick={() => onBounds(wholeBounds(map))}>
          Whole grid
        </button>
      </div>
    </fieldset>
  );
}
