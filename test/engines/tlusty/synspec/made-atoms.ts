import { parseModelAtom } from "../../../../engines/tlusty/synspec/model-atoms.js";

/** Energy above the ground state in cm⁻¹, weight, n, label, and IFWOP. */
export type MadeLevel = [energy: number, weight: number, n: number, label: string, ifwop?: number];

/** The text of a model atom, with ionization frequencies as the distribution's have. */
export function atomText(ionization: number, levels: MadeLevel[], ending = "") {
  const rows = levels.map(([energy, weight, n, label, ifwop = 0]) => {
    const frequency = ((ionization - energy) * 2.99792458e10).toExponential(8).replace("e", "D");
    return ` ${frequency} ${weight}. ${n} '${label}' ${ifwop} 0. 0\n`;
  });
  return `****** Levels\n${rows.join("")}****** Continuum transitions\n 1 9 1 0 0 0 0 0. 0.\n${ending}`;
}

export const HELIUM_TEXT = atomText(198_305, [
  [0, 1, 1, "1 sing S"],
  [159_856, 3, 2, "2 trip S"],
  [166_278, 1, 2, "2 sing S"],
  [169_087, 9, 2, "2 trip P"],
  [171_135, 3, 2, "2 sing P"],
  [183_237, 3, 3, "3 trip S"],
  [184_865, 1, 3, "3 sing S"],
  [186_102, 15, 3, "3 trip D"],
  [186_105, 5, 3, "3 sing D"],
  [191_217, 9, 4, "4 trip P"],
  [191_493, 3, 4, "4 sing P"],
  [193_918, 75, 5, "<5 trip>"],
  [193_918, 25, 5, "<5 sing>"],
  [195_258, 144, 6, "<n=6>"],
]);

const NITROGEN_TEXT = atomText(238_652, [
  [0, 9, 2, "N II 3Pe 1"],
  [109_124, 9, 3, "N II 3Po 1"],
  [148_917, 9, 4, "N II 3Po 2"],
  [149_093, 3, 4, "N II 1Po 1"],
  [166_519, 15, 4, "N II 3De 1"],
  [174_116, 5, 4, "N II 1De 2"],
  [186_496, 21, 4, "N II 3Fo 1"],
  [210_728, 117, 5, "N II+3__ 2"],
  [210_932, 36, 5, "N II+1__ 3"],
]);

const IRON_TEXT = atomText(
  247_000,
  [
    [0, 25, 2, " even   1 "],
    [30_000, 90, 2, " even   2 "],
    [85_000, 36, 2, "  odd   1 "],
    [100_000, 200, 2, " even   3 "],
    [120_000, 300, 3, "  odd   2 "],
  ],
  "****** Energy bands\n3\n 2000.\n 50000.\n 110000.\n2\n 90000.\n 130000.\n",
);

/** Each has its first level at index 1, and as many as `levels`. */
export const helium = (levels = 14) => parseModelAtom(HELIUM_TEXT, { element: 2, charge: 0, levels }, 1);
export const nitrogen = (levels = 9) => parseModelAtom(NITROGEN_TEXT, { element: 7, charge: 1, levels }, 1);
export const iron = (levels = 5) => parseModelAtom(IRON_TEXT, { element: 26, charge: 2, levels }, 1);
