import { useRef } from "preact/hooks";
import type { GridMap } from "../../grids/status/grid-map.js";
import type { GridProgress } from "../../server/grid-progress.js";
import { gridPath } from "../api/paths.js";
import { json } from "../api/request.js";
import { type Answer, useAnswer } from "../api/use-answer.js";
import { countStates } from "./slice.js";

const IDLE_MAP_MS = 60_000;

/** A map is costly, so that of an idle grid is fetched only once a minute, unless it disagrees with the grid's counts. */
export function useMap(grid: GridProgress | undefined): Answer<GridMap> {
  const latest = useRef(grid);
  latest.current = grid;
  const cached = useRef<{ map: GridMap; at: number }>(null);
  async function ask(signal: AbortSignal, name: string) {
    const { current } = cached;
    if (
      current &&
      latest.current &&
      Date.now() - current.at < IDLE_MAP_MS &&
      isIdle(current.map, latest.current)
    )
      return current.map;
    const map = await json<GridMap>(gridPath(name, "map"), { signal, noTimeout: true });
    cached.current = { map, at: Date.now() };
    return map;
  }
  return useAnswer(grid?.grid, ask, { live: true });
}

function isIdle(map: GridMap, grid: GridProgress): boolean {
  const { done, failed, queued, running } = countStates(map, map.state.keys());
  const open = queued + running + grid.queued + grid.running;
  return (
    open === 0 && map.points === grid.points && failed === grid.failed && done + failed === grid.finished
  );
}
