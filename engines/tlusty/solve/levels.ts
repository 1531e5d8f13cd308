import { type Atmosphere, STRUCTURE_COLUMNS } from "../input/atmosphere-file.js";
import type { Deck } from "../input/model-settings.js";

/**
 * A model of cut atoms, with the levels of the whole ones. The top level of a cut atom may merge all higher ones, so
 * it and the added levels start with the population of the level below it. They hardly affect the radiation, and
 * TLUSTY's first formal solution corrects them.
 */
export function withLevelsOf({ mass, columns, values }: Atmosphere, cut: Deck, whole: Deck): Atmosphere {
  const sources = Array.from({ length: STRUCTURE_COLUMNS }, (_, column) => column);
  let first = STRUCTURE_COLUMNS;
  for (const [i, { levels }] of cut.ions.entries()) {
    const wanted = whole.ions[i]?.levels ?? levels;
    const highest = wanted > levels ? levels - 2 : levels - 1;
    for (let level = 0; level < wanted; level++) sources.push(first + Math.min(level, highest));
    first += levels;
  }
  return {
    mass,
    columns: sources.length,
    values: Float64Array.from(
      { length: mass.length * sources.length },
      (_, i) => values[Math.floor(i / sources.length) * columns + sources[i % sources.length]!]!,
    ),
  };
}
