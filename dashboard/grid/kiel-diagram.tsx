import { useCallback, useMemo, useRef, useState } from "preact/hooks";
import type { GridMap } from "../../grids/status/grid-map.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { Frame, type Pointer, type Surface } from "../plots/frame.js";
import { extent, moved, padded, type Range } from "../plots/ranges.js";
import { choose, chosenRange, go, pointAddress, rangeChoice, useChoices } from "../shell/address.js";
import { State } from "../widgets/marks.js";
import { Point, percent } from "../widgets/quantities.js";
import { drawPoints, LAYERS, type Shading } from "./draw-points.js";
import { cheapest, paramsAt, type Slice } from "./slice.js";

const REACH_PX = 20;
/** The way that each arrow leads, in Teff and in log g. */
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function zoomMap(teff?: Range, logg?: Range): void {
  choose({ teff: rangeChoice(teff), logg: rangeChoice(logg) });
}

interface Props {
  grid: string;
  map: GridMap;
  slice: Slice;
  shading: Shading | undefined;
}

export function KielDiagram({ grid, map, slice, shading }: Props) {
  const choices = useChoices();
  const [wholeX, wholeY] = useMemo(() => [wholeRange(map, "teff"), wholeRange(map, "logg")], [map]);
  const [x, y] = [chosenRange(choices, "teff") ?? wholeX, chosenRange(choices, "logg") ?? wholeY];
  // Held by position, since the rows of a fresh map come in any order.
  const [spot, setSpot] = useState<[teff: number, logg: number]>();
  const drawn = useRef<Surface>(null);
  const draw = useCallback(
    (surface: Surface) => {
      drawn.current = surface;
      drawPoints(surface, map, slice, shading);
    },
    [map, slice, shading],
  );

  const stateAt = (row: number) => map.states[map.state[row] as number] ?? "waiting";
  const find = (cost: (teff: number, logg: number) => number) =>
    cheapest(slice, cost, (place) => LAYERS.indexOf(stateAt(slice.rows[place] as number)));
  const spotOf = (place: number | undefined): typeof spot =>
    place === undefined ? undefined : [slice.teff[place] as number, slice.logg[place] as number];
  const open = (place: number | undefined) =>
    place !== undefined && go(pointAddress(grid, paramsAt(map, slice.rows[place] as number)));
  const marked = spot && find((teff, logg) => (teff === spot[0] && logg === spot[1] ? 0 : Infinity));

  function under(pointer: Pointer | undefined) {
    if (!pointer || !drawn.current) return undefined;
    const { toX, toY } = drawn.current;
    return find((teff, logg) => {
      const squared = (toX(teff) - pointer.left) ** 2 + (toY(logg) - pointer.top) ** 2;
      return squared <= REACH_PX ** 2 ? squared : Infinity;
    });
  }

  const shares = (teff: number, logg: number): Range => [
    (x[1] - teff) / (x[1] - x[0]),
    (logg - y[0]) / (y[1] - y[0]),
  ];
  const inSight = (teff: number, logg: number) =>
    shares(teff, logg).every((share) => share >= 0 && share <= 1);

  function step([alongX, alongY]: [number, number]) {
    const from = marked === undefined ? undefined : spot;
    const [fromTeff, fromLogg] = from ?? [(x[0] + x[1]) / 2, (y[0] + y[1]) / 2];
    const next = find((teff, logg) => {
      const [dx, dy] = [(teff - fromTeff) / (x[1] - x[0]), (logg - fromLogg) / (y[1] - y[0])];
      const [ahead, aside] = [dx * alongX + dy * alongY, Math.abs(dx * alongY + dy * alongX)];
      if (!from) return dx * dx + dy * dy;
      return ahead > 0 ? ahead + 4 * aside : Infinity;
    });
    const to = spotOf(next);
    if (to) setSpot(to);
    if (to && !inSight(...to)) zoomAbout(to, 1);
  }

  function zoomAbout(centre: typeof spot, factor: number) {
    const about = ([low, high]: Range, whole: Range, at = (low + high) / 2) =>
      moved([at - (high - low) / 2, at + (high - low) / 2], whole, factor);
    zoomMap(about(x, wholeX, centre?.[0]), about(y, wholeY, centre?.[1]));
  }

  function onKey(key: string) {
    const arrow = ARROWS[key];
    if (arrow) step(arrow);
    else if (key === "Enter") open(marked);
    else if (key === "Escape") setSpot(undefined);
    else if (key === "+" || key === "=" || key === "-") zoomAbout(spot, key === "-" ? 2 : 0.5);
    else if (key === "0") zoomMap();
    else return false;
    return true;
  }

  const row = marked === undefined ? undefined : slice.rows[marked];
  return (
    <Frame
      class={row === undefined ? "kiel" : "kiel pointing"}
      label="Map of the points in effective temperature and gravity. Arrow keys move between points; Enter opens one."
      x={{ label: "Effective temperature (K)", range: x, reversed: true }}
      y={{ label: "log g (cm s⁻²)", range: y, reversed: true }}
      draw={draw}
      zoom={{ box: true, to: zoomMap }}
      onPointer={(pointer) => setSpot(spotOf(under(pointer)))}
      onPick={(pointer) => open(under(pointer))}
      onKey={onKey}
    >
      <div aria-live="polite">
        {spot && row !== undefined && inSight(...spot) && <Tip map={map} row={row} at={shares(...spot)} />}
      </div>
    </Frame>
  );
}

/** The same for every slice, so that the axes stand still when a selector changes. */
function wholeRange(map: GridMap, axis: string): Range {
  const values = map.axes.find(({ name }) => name === axis)?.values ?? [];
  return padded(extent([values]), Math.max(0.02, Math.min(0.2, 0.6 / values.length)));
}

function Tip({ map, row, at: [across, down] }: { map: GridMap; row: number; at: Range }) {
  const place = { left: `${100 * across}%`, top: `${100 * down}%` };
  const translate = `${-100 * across}% ${down > 0.5 ? "calc(-100% - 18px)" : "18px"}`;
  const [state = "waiting", cpuS, fluxError] = [
    map.states[map.state[row] as number],
    map.cpu_s[row],
    map.flux_error[row],
  ];
  return (
    <>
      <div class="plot-ring" style={place} />
      <div class="plot-tip" style={{ ...place, translate }}>
        <Point params={paramsAt(map, row)} />
        <div class="row muted">
          <State mark={state}>{map.has_model[row] && state !== "done" ? `spectrum ${state}` : state}</State>
          {cpuS ? <span>{formatDuration(cpuS)} of CPU</span> : null}
          {fluxError ? <span>flux error {percent(fluxError)}</span> : null}
        </div>
      </div>
    </>
  );
}
