import type { GridMap } from "../../catalog/grid-map.js";
import type { Surface } from "../plots/frame.js";
import { rampColour } from "../plots/ramp.js";
import { extent, type Range } from "../plots/ranges.js";
import { colour } from "../shell/theme.js";
import { MARKS } from "../widgets/marks.js";
import type { Slice } from "./slice.js";

type PointState = GridMap["states"][number];

/** Where points share a place, the later state covers the earlier. */
export const LAYERS: PointState[] = ["done", "waiting", "queued", "running", "failed"];

const SHADES = 32;
const LARGEST_PX = 16;
/** Below this no shape can be told, and plain cells are drawn. */
const SMALLEST_SHAPE_PX = 5;
/** Cells that must not be lost in a crowd are at least this large. */
const NOTABLE_PX = 3;

/** Finished points are coloured by the logarithm of a value. */
export interface Shading {
  values: (number | null)[];
  range: Range;
}

export function shadingOf(values: (number | null)[], rows: Int32Array): Shading | undefined {
  const range = extent([new Float64Array(rows).map((row) => values[row] || Number.NaN)]);
  return range && { values, range };
}

export function drawPoints(surface: Surface, map: GridMap, slice: Slice, shading: Shading | undefined): void {
  const { context, width, height, toX, toY } = surface;
  const lefts = slice.teff.map(toX);
  const tops = slice.logg.map(toY);
  const groups = new Map<number, number[]>();
  const layerOf = map.states.map((state) => LAYERS.indexOf(state));
  const seen = { columns: new Set<number>(), rows: new Set<number>(), count: 0 };
  for (let place = 0; place < slice.rows.length; place++) {
    const [left, top, row] = [lefts[place] as number, tops[place] as number, slice.rows[place] as number];
    if (left < 0 || left > width || top < 0 || top > height) continue;
    seen.columns.add(Math.round(left));
    seen.rows.add(Math.round(top));
    seen.count++;
    const layer = layerOf[map.state[row] as number] as number;
    const value = shading && layer === 0 && shading.values[row];
    const key = value ? shadeOf(value, shading.range) - SHADES : layer;
    if (!groups.get(key)?.push(place)) groups.set(key, [place]);
  }
  // Points lie this far apart on a lattice; scattered ones, about as far as their density says.
  const spacing = Math.max(
    Math.min(width / seen.columns.size, height / seen.rows.size),
    0.5 * Math.sqrt((width * height) / seen.count),
  );
  const size = Math.min(LARGEST_PX, 0.75 * spacing);
  for (const [key, places] of [...groups].sort(([a], [b]) => a - b)) {
    const state = LAYERS[Math.max(0, key)] as PointState;
    const mark = MARKS[state];
    const plain = shading && state === "done" ? "waiting" : mark.colour;
    context.fillStyle = context.strokeStyle =
      key < 0 ? rampColour((key + SHADES) / (SHADES - 1)) : colour(plain);
    const notable = state === "running" || state === "failed";
    if (size < SMALLEST_SHAPE_PX) {
      const least = notable ? NOTABLE_PX : 1;
      const [across, down] = [width / seen.columns.size, height / seen.rows.size].map((step) =>
        Math.max(least, Math.min(SMALLEST_SHAPE_PX, Math.ceil(Math.max(step, spacing)))),
      ) as Range;
      if (state === "waiting") context.fillStyle = colour("border");
      for (const place of places) {
        const [left, top] = [(lefts[place] as number) - across / 2, (tops[place] as number) - down / 2];
        context.fillRect(Math.round(left), Math.round(top), across, down);
      }
      continue;
    }
    const [path, base, scale] = [new Path2D(mark.path), context.getTransform(), size / 10];
    context.lineWidth = mark.stroke;
    for (const place of places) {
      context.transform(scale, 0, 0, scale, lefts[place] as number, tops[place] as number);
      if (mark.stroke) context.stroke(path);
      else context.fill(path);
      context.setTransform(base);
    }
  }
}

function shadeOf(value: number, [low, high]: Range): number {
  return Math.round((SHADES - 1) * (high > low ? Math.log(value / low) / Math.log(high / low) : 0.5));
}
