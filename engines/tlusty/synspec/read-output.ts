import { airToVacuum } from "../../../shared/domain/air.js";
import type { Medium, Spectrum } from "../../../shared/domain/spectrum.js";
import { fortranNumber } from "../input/fortran-numbers.js";

interface Curve {
  wavelength: number[];
  value: number[];
}

export interface Wanted {
  range: [number, number];
  medium: Medium;
  /** The widest spacing that SYNSPEC was asked for, in Å. */
  step: number;
}

/** A gap this many steps wide is a stretch that SYNSPEC left out. */
const GAP_IN_STEPS = 3;

/** SYNSPEC may repeat a wavelength or step back where two of its sets meet; the first value stands. */
function readCurve(text: string): Curve {
  const curve: Curve = { wavelength: [], value: [] };
  let last = 0;
  for (const row of text.split("\n")) {
    const [first, second = ""] = row.trim().split(/\s+/);
    const wavelength = Number(first);
    if (!(wavelength > last)) continue;
    last = wavelength;
    curve.wavelength.push(wavelength);
    curve.value.push(4 * Math.PI * (Number(second) || fortranNumber(second)));
  }
  return curve;
}

/** Linear interpolation at rising wavelengths, all of them within the curve. */
function sample({ wavelength, value }: Curve, at: Float64Array): Float64Array {
  let i = 1;
  return at.map((x) => {
    while ((wavelength[i] as number) < x) i++;
    const [x0, x1, y0, y1] = [wavelength[i - 1], wavelength[i], value[i - 1], value[i]] as [
      number,
      number,
      number,
      number,
    ];
    return x === x1 ? y1 : y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
  });
}

function whyShort({ wavelength }: Curve, [from, to]: [number, number], what: string): string | undefined {
  const [first, last] = [wavelength[0], wavelength.at(-1)];
  if (first === undefined || last === undefined) return `SYNSPEC wrote no ${what}`;
  if (first <= from && last >= to) return undefined;
  return `SYNSPEC's ${what} covers only ${first.toFixed(2)}–${last.toFixed(2)} Å of ${from}–${to} Å`;
}

function whyGapped({ wavelength }: Curve, step: number): string | undefined {
  const at = wavelength.findIndex((x, i) => x - (wavelength[i - 1] ?? x) > GAP_IN_STEPS * step);
  return at < 0
    ? undefined
    : `SYNSPEC left out ${wavelength[at - 1]?.toFixed(2)}–${wavelength[at]?.toFixed(2)} Å`;
}

/** Turns `fort.7` and `fort.17`, which are in air above 2000 Å, into the wanted spectrum, or says why they are not. */
export function readOutput(
  fluxText: string,
  continuumText: string,
  { range, medium, step }: Wanted,
): { spectrum: Spectrum } | { reason: string } {
  const flux = readCurve(fluxText);
  const continuum = readCurve(continuumText);
  const gap = whyGapped(flux, step);
  if (medium === "vacuum") {
    for (const curve of [flux, continuum]) curve.wavelength = curve.wavelength.map(airToVacuum);
  }
  const reason = whyShort(flux, range, "spectrum") ?? whyShort(continuum, range, "continuum") ?? gap;
  if (reason) return { reason };

  // A sample that all but meets an end would print as the same wavelength.
  const [from, to] = range;
  const inside = flux.wavelength.filter((x) => x > from + step / 100 && x < to - step / 100);
  const wavelength = Float64Array.from([from].concat(inside, to));
  const spectrum = { wavelength, flux: sample(flux, wavelength), continuum: sample(continuum, wavelength) };
  for (const column of ["flux", "continuum"] as const) {
    const at = spectrum[column].findIndex((value) => !(value >= 0 && value < Infinity));
    if (at >= 0) {
      return { reason: `SYNSPEC's ${column} is ${spectrum[column][at]} at ${wavelength[at]?.toFixed(2)} Å` };
    }
  }
  return { spectrum };
}
