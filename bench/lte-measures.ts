import type { Diagnostics } from "../shared/domain/model-result.js";
import type { Spectrum } from "../shared/domain/spectrum.js";

/** Rosseland depths 0.01–10, five to a decade. */
const DEPTHS = Array.from({ length: 16 }, (_, i) => 10 ** (i / 5 - 2));
/** 3800–6800 Å. */
const WAVELENGTHS = Array.from({ length: 31 }, (_, i) => 3800 + 100 * i);

/** A line's vacuum wavelength and half window in Å. Each window ends short of the next strong line. */
const WINDOWS = {
  Hα: [6564.6, 50],
  Hβ: [4862.7, 50],
  Hγ: [4341.7, 40],
  "He I 4471": [4472.7, 20],
  "He II 4686": [4687.0, 20],
} as const;
export type LineName = keyof typeof WINDOWS;
export const LINE_NAMES = Object.keys(WINDOWS) as LineName[];
/** In Å. A helium line that is weaker than this in the reference is not compared. */
const LEAST_HELIUM_WIDTH = 0.2;

/** What two engines are compared by. */
export interface Measures {
  temperatures: number[];
  continuum: number[];
  /** Equivalent widths in Å. */
  widths: Record<LineName, number>;
}

/** The relative differences that are allowed. */
export const LIMITS = {
  T: 0.02,
  continuum: 0.02,
  Hα: 0.15,
  Hβ: 0.15,
  Hγ: 0.15,
  "He I 4471": 0.25,
  "He II 4686": 0.25,
};
export type Quantity = keyof typeof LIMITS;

export function measure({ tau_ross, temperature_k }: Diagnostics, spectrum: Spectrum): Measures {
  const logTau = tau_ross.map(Math.log);
  const logT = temperature_k.map(Math.log);
  const widths = LINE_NAMES.map((name) => [name, equivalentWidth(spectrum, WINDOWS[name], isHelium(name))]);
  return {
    temperatures: DEPTHS.map((tau) => Math.exp(valueAt(logTau, logT, Math.log(tau)))),
    continuum: WAVELENGTHS.map((at) => valueAt(spectrum.wavelength, spectrum.continuum, at)),
    widths: Object.fromEntries(widths),
  };
}

/** `ours` over `reference`, minus one; of several depths or wavelengths, the one furthest from zero. */
export function differences(ours: Measures, reference: Measures): Partial<Record<Quantity, number>> {
  const furthest = (key: "temperatures" | "continuum") =>
    ours[key]
      .map((value, i) => value / reference[key][i]! - 1)
      .reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
  const lines = LINE_NAMES.filter((name) => !isHelium(name) || reference.widths[name] > LEAST_HELIUM_WIDTH);
  return {
    T: furthest("temperatures"),
    continuum: furthest("continuum"),
    ...Object.fromEntries(lines.map((name) => [name, ours.widths[name] / reference.widths[name] - 1])),
  };
}

export function valueAt(xs: ArrayLike<number>, ys: ArrayLike<number>, x: number): number {
  let i = 1;
  while (i < xs.length - 1 && xs[i]! < x) i++;
  return ys[i - 1]! + ((ys[i]! - ys[i - 1]!) * (x - xs[i - 1]!)) / (xs[i]! - xs[i - 1]!);
}

function isHelium(name: LineName): boolean {
  return name.startsWith("He");
}

/**
 * In Å, against the continuum; or, if `isLocal`, against a straight line between the window's ends. The helium lines
 * need that, since in a white dwarf the wings of Hβ and Hγ would else pass for them.
 */
function equivalentWidth(
  { wavelength, flux, continuum }: Spectrum,
  [centre, half]: readonly [number, number],
  isLocal = false,
): number {
  const residual = flux.map((value, i) => value / continuum[i]!);
  const ends = [centre - half, centre + half];
  const levels = ends.map((at) => (isLocal ? valueAt(wavelength, residual, at) : 1));
  const inside = [ends[0]!, ...wavelength.filter((at) => Math.abs(at - centre) < half), ends[1]!];
  const depths = inside.map((at) => 1 - valueAt(wavelength, residual, at) / valueAt(ends, levels, at));
  return inside
    .slice(1)
    .reduce((sum, at, i) => sum + ((at - inside[i]!) * (depths[i]! + depths[i + 1]!)) / 2, 0);
}
