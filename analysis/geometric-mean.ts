import type { Spectrum } from "../shared/domain/spectrum.js";
import { blankSpectrum, sampleAt } from "./resample.js";

export interface Part {
  spectrum: Spectrum;
  weight: number;
}

/** The weighted geometric mean of spectra, on `wavelength`. */
export function geometricMean(parts: Part[], wavelength = mergedWavelengths(parts)): Spectrum {
  const sum = blankSpectrum(wavelength);
  for (const { spectrum, weight } of parts) {
    const { flux, continuum } = sampleAt(spectrum, wavelength);
    for (let i = 0; i < wavelength.length; i++) {
      sum.flux[i]! += weight * Math.log(flux[i]!);
      sum.continuum[i]! += weight * Math.log(continuum[i]!);
    }
  }
  return { wavelength, flux: sum.flux.map(Math.exp), continuum: sum.continuum.map(Math.exp) };
}

/** The wavelengths of the part with most weight, plus those of the others where they are finer, so no line is lost. */
function mergedWavelengths(parts: Part[]): Float64Array {
  return parts
    .toSorted((a, b) => b.weight - a.weight)
    .map(({ spectrum }) => spectrum.wavelength)
    .reduce((merged, own) => {
      let j = 1;
      const added = own.filter((at, i) => {
        while (j < merged.length - 1 && merged[j]! < at) j++;
        const spacing = Math.min(at - (own[i - 1] ?? -Infinity), (own[i + 1] ?? Infinity) - at);
        return Math.min(at - merged[j - 1]!, merged[j]! - at) > 0.75 * spacing;
      });
      const both = new Float64Array(merged.length + added.length);
      both.set(merged);
      both.set(added, merged.length);
      return both.sort();
    });
}
