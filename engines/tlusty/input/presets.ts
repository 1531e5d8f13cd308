import type { ModelSpec } from "../../../shared/domain/grid-spec.js";
import { ELEMENTS } from "../../../shared/domain/params.js";
import { type Deck, familyOf, type Ion } from "./model-settings.js";

type Ions = [charge: number, levels: number, file: string][];

/** The whole model atoms of the distribution's `data/`, by atomic number. */
const ATOMS: Record<number, Ions> = {
  1: [[0, 16, "h1s16.dat"]],
  2: [
    [0, 24, "he1.dat"],
    [1, 20, "he2.dat"],
  ],
  6: [
    [1, 22, "c2.dat"],
    [2, 46, "c3_34+12lev.dat"],
    [3, 25, "c4.dat"],
  ],
  7: [
    [1, 42, "n2_32+10lev.dat"],
    [2, 32, "n3.dat"],
    [3, 48, "n4_34+14lev.dat"],
    [4, 16, "n5.dat"],
  ],
  8: [
    [1, 48, "o2_36+12lev.dat"],
    [2, 41, "o3_28+13lev.dat"],
    [3, 39, "o4.dat"],
    [4, 40, "o5.dat"],
  ],
};

/** NFREAD, the least number of continuum frequencies. */
const FREQUENCIES = { hydrogenHelium: 50, metals: 500 };

export const PRESETS: Record<NonNullable<ModelSpec["atoms"]>, Deck> = {
  h: deckOf([1]),
  hhe: deckOf([1, 2]),
  hhecno: deckOf([1, 2, 6, 7, 8]),
};

/** The levels of each ion in the cut atoms that format 1 stored as `hhe` and `hhecno`. */
const CUT_LEVELS = [9, 1, 14, 14, 1, 11, 12, 9, 1, 6, 11, 10, 5, 1, 8, 9, 8, 6, 1];

/** The cut atoms whose stored models can seed those of a preset. */
export function cutAtomsOf(deck: Deck): Deck | undefined {
  if (![PRESETS.hhe, PRESETS.hhecno].map(familyOf).includes(familyOf(deck))) return undefined;
  const ions = deck.ions.map((ion, i) => ({
    ...ion,
    levels: CUT_LEVELS[i] ?? ion.levels,
    files: i === 0 ? ["data/h1.dat"] : ion.files,
  }));
  return { ...deck, ions };
}

export function isCut(deck: Deck): boolean {
  return Object.values(PRESETS)
    .map(cutAtomsOf)
    .some((cut) => cut && familyOf(cut) === familyOf(deck));
}

function deckOf(elements: number[]): Deck {
  const heaviest = Math.max(...elements);
  return {
    frequencies: heaviest > 2 ? FREQUENCIES.metals : FREQUENCIES.hydrogenHelium,
    opacityProject: false,
    atoms: Array.from({ length: heaviest }, (_, i) => ({
      mode: elements.includes(i + 1) ? 2 : 0,
      partition: 0,
    })),
    ions: elements.flatMap((element) => {
      const ions = ATOMS[element] ?? [];
      return [
        ...ions.map(([charge, levels, file]) => ionOf(element, charge, levels, `data/${file}`)),
        ionOf(element, Math.max(...ions.map(([charge]) => charge)) + 1, 1, ""),
      ];
    }),
  };
}

function ionOf(element: number, charge: number, levels: number, file: string): Ion {
  const label = `${ELEMENTS[element - 1]} ${charge + 1}`.padStart(4);
  const last = file ? 0 : 1;
  return { element, charge, levels, last, linesFrom: 0, nonstandard: 0, label, extra: [], files: [file] };
}
