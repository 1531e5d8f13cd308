import { firstFrom, type Range } from "./ranges.js";

export interface Samples {
  x: ArrayLike<number>;
  y: ArrayLike<number>;
}

/**
 * The samples that draw the same line within `range` as all of them do: of each column its first, lowest, highest
 * and last (M4; Jugel et al. 2014, PVLDB 7, 797), and one beyond each end. `x` must rise.
 */
export function decimate({ x, y }: Samples, [low, high]: Range, columns: number): Samples {
  const kept: number[] = [];
  let start = firstFrom(x, low);
  if (start > 0) kept.push(start - 1);
  for (let column = 1; column <= columns; column++) {
    const end = firstFrom(x, column === columns ? high : low + ((high - low) * column) / columns);
    if (end === start) continue;
    let [lowest, highest, least, most] = [start, start, Infinity, -Infinity];
    for (let i = start; i < end; i++) {
      const value = y[i] as number;
      if (value < least) {
        least = value;
        lowest = i;
      }
      if (value > most) {
        most = value;
        highest = i;
      }
    }
    kept.push(...new Set([start, Math.min(lowest, highest), Math.max(lowest, highest), end - 1]));
    start = end;
  }
  if (start < x.length) kept.push(start);
  return { x: kept.map((i) => x[i] as number), y: kept.map((i) => y[i] as number) };
}
