/**
 * The allowed lines of He I from n = 1–3 to n ≤ 10, 507 Å to 2.1 µm.
 *
 * Energies: NIST Atomic Spectra Database. Transition probabilities: Drake (1996, Atomic, Molecular, and Optical
 * Physics Handbook), as Cloudy tabulates them. Stark widths: Griem (1974, Spectral Line Broadening by Plasmas), as
 * Kurucz's SYNTHE tabulates them.
 */
import { LIGHT } from "./constants.js";

/** 2S+1 and L. */
type Series = "1S" | "1P" | "1D" | "1F" | "3S" | "3P" | "3D" | "3F";

export interface HeliumLine {
  /** In vacuum, Å. */
  wavelength: number;
  logGf: number;
  /** The terms, as "2 3P". */
  lower: string;
  upper: string;
  /** Above the ground state, cm⁻¹. */
  lowerEnergy: number;
  upperEnergy: number;
  /** Statistical weights. */
  lowerWeight: number;
  upperWeight: number;
  /** The radiative damping constant (full width), s⁻¹, from the decays in this table. */
  gammaRadiative: number;
  /** The electron-impact damping constant (full width) per electron at 20,000 K, s⁻¹ cm³. */
  gammaStark: number;
}

const HIGHEST_N = 10;

/** Term energies in cm⁻¹, up to n = 10. A triplet has that of its highest J. */
// biome-ignore format: a table
const ENERGIES: Record<Series, number[]> = {
  "1S": [0, 166277.44, 184864.829, 190940.226, 193663.512, 195114.869, 195978.895, 196534.564, 196912.903, 197182.066],
  "1P": [171134.897, 186209.365, 191492.712, 193942.462, 195274.908, 196079.088, 196601.4, 196959.693, 197216.09],
  "1D": [186104.967, 191446.456, 193918.29, 195260.771, 196070.128, 196595.374, 196955.449, 197212.99],
  "1F": [191451.897, 193921.131, 195262.432, 196071.181, 196596.082, 196955.947, 197213.354],
  "3S": [159855.974, 183236.792, 190298.113, 193346.991, 194936.12, 195868.237, 196461.362, 196861.987, 197145.233],
  "3P": [169086.766, 185564.562, 191217.041, 193800.708, 195192.743, 196027.315, 196566.712, 196935.331, 197198.333],
  "3D": [186101.546, 191444.481, 193917.151, 195260.071, 196069.673, 196595.062, 196955.227, 197212.826],
  "3F": [191451.874, 193921.118, 195262.424, 196071.176, 196596.079, 196955.945, 197213.352],
};

/** The only fine structure wider than a Doppler core: 2 ³P, J = 2 and 1 (their weighted mean) and J = 0. */
const LEVELS_OF_2_3P = [
  { energy: 169086.795, weight: 8 },
  { energy: 169087.831, weight: 1 },
];

/** `rates` holds the multiplet's A in s⁻¹ for each upper n up to 10. */
type Decays = [lowerN: number, lower: Series, upper: Series, rates: number[]];
const DECAYS: Decays[] = [
  [1, "1S", "1P", [1.799e9, 5.663e8, 2.436e8, 1.258e8, 7.317e7, 4.622e7, 3.103e7, 2.183e7, 1.593e7]],
  [2, "3S", "3P", [1.022e7, 9.475e6, 5.636e6, 3.201e6, 1.939e6, 1.251e6, 8.499e5, 6.024e5, 4.417e5]],
  [2, "1S", "1P", [1.975e6, 1.337e7, 6.951e6, 3.802e6, 2.269e6, 1.454e6, 9.843e5, 6.963e5, 5.102e5]],
  [2, "3P", "3S", [2.785e7, 9.521e6, 4.453e6, 2.447e6, 1.49e6, 9.744e5, 6.724e5, 4.836e5]],
  [2, "3P", "3D", [7.071e7, 2.458e7, 1.16e7, 6.435e6, 3.953e6, 2.606e6, 1.811e6, 1.31e6]],
  [2, "1P", "1S", [1.83e7, 6.771e6, 3.269e6, 1.83e6, 1.128e6, 7.448e5, 5.175e5, 3.742e5]],
  [2, "1P", "1D", [6.372e7, 1.987e7, 8.99e6, 4.882e6, 2.961e6, 1.937e6, 1.339e6, 9.648e5]],
  [3, "3S", "3P", [7.093e5, 5.687e5, 3.813e5, 2.575e5, 1.794e5, 1.291e5, 9.569e4]],
  [3, "1S", "1P", [1.406e6, 9.25e5, 5.829e5, 3.826e5, 2.625e5, 1.872e5, 1.379e5]],
  [3, "3P", "3S", [6.512e6, 2.732e6, 1.447e6, 8.651e5, 5.6e5, 3.838e5, 2.747e5]],
  [3, "3P", "3D", [6.609e6, 3.478e6, 1.995e6, 1.244e6, 8.27e5, 5.776e5, 4.193e5]],
  [3, "3D", "3P", [6.452e5, 2.729e5, 1.425e5, 8.442e4, 5.437e4, 3.716e4, 2.657e4]],
  [3, "3D", "3F", [1.384e7, 4.574e6, 2.164e6, 1.218e6, 7.612e5, 5.104e5, 3.602e5]],
  [3, "1D", "1F", [1.383e7, 4.568e6, 2.16e6, 1.216e6, 7.594e5, 5.091e5, 3.592e5]],
  [3, "1D", "1P", [2.964e5, 1.276e5, 6.663e4, 3.943e4, 2.537e4, 1.733e4, 1.239e4]],
  [3, "1P", "1S", [4.592e6, 2.057e6, 1.117e6, 6.773e5, 4.427e5, 3.056e5, 2.2e5]],
  [3, "1P", "1D", [7.117e6, 3.362e6, 1.846e6, 1.125e6, 7.375e5, 5.103e5, 3.681e5]],
];

/**
 * The upper term sets the Stark width. For each: its n, and the wavelength and half width in Å of one of its lines
 * at 10¹⁶ electrons/cm³ and 20,000 K.
 */
// biome-ignore format: a table
const STARK_WIDTHS: Record<Series, [number, number, number][]> = {
  "1S": [[3, 7281, 0.403], [4, 5048, 0.756], [5, 4438, 1.65]],
  "1P": [[2, 20581, 0.514], [3, 5016, 0.334], [4, 3965, 0.877], [5, 11013, 19.3], [6, 9603, 33.2]],
  "1D": [[3, 6678, 0.349], [4, 4922, 1.63], [5, 4388, 4.24], [6, 11045, 64.8]],
  "1F": [[4, 18697, 13.2]],
  "3S": [[3, 7065, 0.235], [4, 4713, 0.437], [5, 4121, 0.984], [6, 10668, 16.0]],
  "3P": [[2, 10830, 0.0755], [3, 3889, 0.117], [4, 3188, 0.344], [5, 2945, 0.857], [6, 2829, 1.84]],
  "3D": [[3, 5876, 0.176], [4, 4471, 1.09], [5, 4026, 2.96]],
  "3F": [[4, 18685, 11.8]],
};
/** Beyond the table a width grows as it does between n = 5 and 6 within it. */
const STARK_POWER_OF_N = 4.7;
const LIGHT_A_PER_S = LIGHT * 1e8;
/** mc / 8π²e², which turns gAλ² into gf, for λ in Å. */
const GF_PER_GA = 1.4992e-16;

function gammaStark(n: number, series: Series): number {
  const [known, wavelength, halfWidth] = STARK_WIDTHS[series].findLast(([m]) => m <= n) ?? [n, 1, 0];
  return (
    ((4 * Math.PI * LIGHT_A_PER_S * halfWidth) / wavelength ** 2 / 1e16) * (n / known) ** STARK_POWER_OF_N
  );
}

/** Every table by n ends at the same n. */
const atN = (values: number[], n: number) => values[values.length - 1 - HIGHEST_N + n] ?? 0;

function decayRate(n: number, series: Series): number {
  return DECAYS.reduce((sum, [, , upper, rates]) => sum + (upper === series ? atN(rates, n) : 0), 0);
}

function term(n: number, series: Series) {
  const name = `${n} ${series}`;
  const weight = Number(series[0]) * (2 * "SPDF".indexOf(series.slice(1)) + 1);
  const levels = name === "2 3P" ? LEVELS_OF_2_3P : [{ energy: atN(ENERGIES[series], n), weight }];
  return { name, weight, levels, decayRate: decayRate(n, series) };
}

function multiplet([lowerN, lowerSeries, upperSeries, rates]: Decays, upperN: number): HeliumLine[] {
  const lower = term(lowerN, lowerSeries);
  const upper = term(upperN, upperSeries);
  const rate = atN(rates, upperN);
  return lower.levels.flatMap((from) =>
    upper.levels.map((to) => {
      const wavelength = 1e8 / (to.energy - from.energy);
      return {
        wavelength,
        logGf: Math.log10(GF_PER_GA * wavelength ** 2 * rate * to.weight * (from.weight / lower.weight)),
        lower: lower.name,
        upper: upper.name,
        lowerEnergy: from.energy,
        upperEnergy: to.energy,
        lowerWeight: from.weight,
        upperWeight: to.weight,
        gammaRadiative: lower.decayRate + upper.decayRate,
        gammaStark: gammaStark(upperN, upperSeries),
      };
    }),
  );
}

export interface HeliumTerm {
  n: number;
  /** 2S+1. */
  multiplicity: number;
  weight: number;
  /** Above the ground state, cm⁻¹. */
  energy: number;
}

export const HELIUM_TERMS: readonly HeliumTerm[] = (Object.keys(ENERGIES) as Series[]).flatMap((series) =>
  ENERGIES[series].map((energy, i, { length }) => {
    const n = HIGHEST_N - length + 1 + i;
    return { n, multiplicity: Number(series[0]), weight: term(n, series).weight, energy };
  }),
);

/** In order of wavelength. */
export const HELIUM_LINES: readonly HeliumLine[] = DECAYS.flatMap((decays) =>
  decays[3].flatMap((_, i) => multiplet(decays, HIGHEST_N - i)),
).sort((a, b) => a.wavelength - b.wavelength);
