import type { ModelSpec } from "../../../shared/domain/grid-spec.js";
import { ELEMENTS } from "../../../shared/domain/params.js";
import type { Deck, Ion } from "./model-settings.js";

type Ions = [charge: number, levels: number, file: string][];

const HYDROGEN: Ions = [[0, 9, "h1.dat"]];
const HELIUM: Ions = [
  [0, 14, "he1.dat"],
  [1, 14, "he2.dat"],
];
const CARBON: Ions = [
  [1, 11, "c2.dat"],
  [2, 12, "c3_34+12lev.dat"],
  [3, 9, "c4.dat"],
];
const NITROGEN: Ions = [
  [1, 6, "n2_32+10lev.dat"],
  [2, 11, "n3.dat"],
  [3, 10, "n4_34+14lev.dat"],
  [4, 5, "n5.dat"],
];
const OXYGEN: Ions = [
  [1, 8, "o2_36+12lev.dat"],
  [2, 9, "o3_28+13lev.dat"],
  [3, 8, "o4.dat"],
  [4, 6, "o5.dat"],
];

/**
 * The lowest levels of model atoms in the distribution's `data/`; `hhe` has those of its H/He example. The whole
 * C, N and O atoms take over 30 s an iteration, and are left to templates.
 */
export const PRESETS: Record<NonNullable<ModelSpec["atoms"]>, Deck> = {
  hhe: deckOf(50, { 1: HYDROGEN, 2: HELIUM }),
  hhecno: deckOf(500, { 1: HYDROGEN, 2: HELIUM, 6: CARBON, 7: NITROGEN, 8: OXYGEN }),
};

function deckOf(frequencies: number, elements: Record<number, Ions>): Deck {
  const heaviest = Math.max(...Object.keys(elements).map(Number));
  return {
    frequencies,
    opacityProject: false,
    atoms: Array.from({ length: heaviest }, (_, i) => ({ mode: elements[i + 1] ? 2 : 0, partition: 0 })),
    ions: Object.entries(elements).flatMap(([element, ions]) => [
      ...ions.map(([charge, levels, file]) => ionOf(Number(element), charge, levels, `data/${file}`)),
      ionOf(Number(element), Math.max(...ions.map(([charge]) => charge)) + 1, 1, ""),
    ]),
  };
}

function ionOf(element: number, charge: number, levels: number, file: string): Ion {
  const label = `${ELEMENTS[element - 1]} ${charge + 1}`.padStart(4);
  const last = file ? 0 : 1;
  return { element, charge, levels, last, linesFrom: 0, nonstandard: 0, label, extra: [], files: [file] };
}
