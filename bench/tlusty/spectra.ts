import { engine } from "../../engines/tlusty/engine.js";
import { airToVacuum } from "../../shared/domain/air.js";
import type { Spectrum } from "../../shared/domain/spectrum.js";
import type { BenchGrid, BenchModel } from "./grid.js";

/** The centre in air and the half width of the window, in Å. */
const LINES: Record<string, [number, number]> = {
  Hα: [6562.8, 30],
  Hβ: [4861.3, 40],
  Hγ: [4340.5, 30],
  Hδ: [4101.7, 30],
  "He I 4026": [4026.2, 8],
  "He I 4388": [4387.9, 5],
  "He I 4471": [4471.5, 8],
  "He I 4713": [4713.2, 3],
  "He I 4922": [4921.9, 6],
  "He I 5016": [5015.7, 3],
  "He I 5876": [5875.7, 6],
  "He I 6678": [6678.2, 3],
  "He II 4542": [4541.6, 10],
  "He II 4686": [4685.7, 10],
  "He II 5412": [5411.5, 12],
};
/** In Å. A weaker line is all but filled by its own emission, or absent, and a share of it says nothing. */
const WEAKEST = 0.05;

export async function spectrumOf(
  grid: BenchGrid,
  { coords, keywords, atmosphere }: BenchModel,
): Promise<Spectrum> {
  const result = await engine.synthesize(
    { params: coords, atmosphere, userKeywords: keywords },
    grid.spectrumContext,
  );
  if ("reason" in result) throw new Error(result.reason);
  return result.spectrum;
}

/** The largest relative difference of the flux. SYNSPEC's wavelengths can differ between models. */
export function largestDifference({ wavelength, flux }: Spectrum, other: Spectrum) {
  let largest = { share: 0, where: "" };
  let j = 0;
  for (const [i, at] of wavelength.entries()) {
    while (j < other.wavelength.length - 2 && other.wavelength[j + 1]! < at) j++;
    const part = (at - other.wavelength[j]!) / (other.wavelength[j + 1]! - other.wavelength[j]!);
    const share = Math.abs(flux[i]! / (other.flux[j]! * (1 - part) + other.flux[j + 1]! * part) - 1);
    if (share > largest.share) largest = { share, where: `${at.toFixed(1)} Å` };
  }
  return largest;
}

/** The largest relative change in the equivalent width of a line of H or He. */
export function largestWidthChange(spectrum: Spectrum, other: Spectrum) {
  const changes = Object.entries(LINES).map(([where, window]) => {
    const width = equivalentWidth(spectrum, window);
    return {
      where,
      share: Math.abs(width) < WEAKEST ? 0 : Math.abs(equivalentWidth(other, window) / width - 1),
    };
  });
  return changes.reduce((a, b) => (b.share > a.share ? b : a));
}

function equivalentWidth(
  { wavelength, flux, continuum }: Spectrum,
  [centre, half]: [number, number],
): number {
  const [from, to] = [airToVacuum(centre - half), airToVacuum(centre + half)];
  let width = 0;
  for (let i = 1; i < wavelength.length; i++) {
    const overlap = Math.min(to, wavelength[i]!) - Math.max(from, wavelength[i - 1]!);
    if (overlap > 0)
      width += overlap * (1 - (flux[i]! / continuum[i]! + flux[i - 1]! / continuum[i - 1]!) / 2);
  }
  return width;
}
