import type { Params } from "../../../shared/domain/params.js";
import { fortranNumbers } from "../input/fortran-numbers.js";

/** The quasi-molecular satellites of Lyman α, β and γ, and of Hα, in the order of their switches in `fort.55`. */
export const SATELLITE_TABLES = ["la", "lb", "lg", "lh"].map((line) => `data/${line}quasi.dat`);
export const LYMAN_TABLES = SATELLITE_TABLES.slice(0, 3);
/** In Å. SYNSPEC adds no Lyman line to the red of it. */
export const BALMER_LIMIT = 3646;

/**
 * SYNSPEC adds these tables to the whole Stark profile, and so counts the protons twice. That reproduces the
 * published model of a DA of 20,540 K, but makes Lyman α of one of 33,300 K too wide. So the tables count in full
 * for cool white dwarfs only, and fade out without a step that would spoil interpolation in a grid.
 */
const FULL = { teff: 25_000, logg: 7 };
const NONE = { teff: 32_000, logg: 6.5 };

/** From 0 to 1. */
export function satelliteWeight(params: Pick<Params, "teff" | "logg">): number {
  const fade = (axis: "teff" | "logg") => {
    const x = Math.min(1, Math.max(0, (params[axis] - NONE[axis]) / (FULL[axis] - NONE[axis])));
    return x * x * (3 - 2 * x);
  };
  return fade("teff") * fade("logg");
}

/** After its heading, a table has rows of a wavelength and five terms of the profile. */
export function weightedSatellites(text: string, weight: number): string {
  const [heading, ...rows] = text.trimEnd().split("\n");
  const weighted = rows.map((row) =>
    fortranNumbers(row)
      .map((value, i) => (i === 0 ? value : (value * weight).toExponential(4)))
      .join(" "),
  );
  return `${[heading, ...weighted].join("\n")}\n`;
}
