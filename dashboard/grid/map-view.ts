import { useMemo } from "preact/hooks";
import type { GridMap } from "../../grids/status/grid-map.js";
import { extent, moved, padded, type Range } from "../plots/ranges.js";
import { choose, chosenRange, rangeChoice, useChoices } from "../shell/address.js";

/** Without ranges, shows the whole map. */
export function zoomMap(teff?: Range, logg?: Range): void {
  choose({ teff: rangeChoice(teff), logg: rangeChoice(logg) });
}

/** The ranges of Teff (`x`) and log g (`y`) that the diagram shows, and the ways to change them. */
export function useMapView(map: GridMap) {
  const choices = useChoices();
  const [wholeX, wholeY] = useMemo(() => [wholeRange(map, "teff"), wholeRange(map, "logg")], [map]);
  const [x, y] = [chosenRange(choices, "teff") ?? wholeX, chosenRange(choices, "logg") ?? wholeY];
  function show(teff: Range, logg: Range) {
    const isWhole = ([low, high]: Range, whole: Range) => high - low > 0.999 * (whole[1] - whole[0]);
    if (isWhole(teff, wholeX) && isWhole(logg, wholeY)) zoomMap();
    else zoomMap(teff, logg);
  }
  return {
    x,
    y,
    isZoomed: x !== wholeX || y !== wholeY,
    /** Multiplies the view's width by `factor`, and centres it on a point if one is given. */
    zoom(factor: number, centre?: [teff: number, logg: number]) {
      const about = ([low, high]: Range, whole: Range, at = (low + high) / 2) =>
        moved([at - (high - low) / 2, at + (high - low) / 2], whole, factor);
      show(about(x, wholeX, centre?.[0]), about(y, wholeY, centre?.[1]));
    },
    /** Drags the points to the right and down, by shares of the view. Teff rises to the left, and log g downwards. */
    pan: (right: number, down: number) => show(moved(x, wholeX, 1, right), moved(y, wholeY, 1, -down)),
  };
}
export type MapView = ReturnType<typeof useMapView>;

/** The same for every slice, so that the axes do not move when a selector changes. */
function wholeRange(map: GridMap, axis: string): Range {
  const values = map.axes.find(({ name }) => name === axis)?.values ?? [];
  return padded(extent([values]), Math.max(0.02, Math.min(0.2, 0.6 / values.length)));
}
