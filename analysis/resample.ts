import type { Spectrum } from "../shared/domain/spectrum.js";
import { countUpTo } from "./mesh.js";

// A spectrum is taken as linear between its samples, and as constant beyond its ends.

export function blankSpectrum(wavelength: Float64Array): Spectrum {
  return {
    wavelength,
    flux: new Float64Array(wavelength.length),
    continuum: new Float64Array(wavelength.length),
  };
}

/** The values at the given rising wavelengths. */
export function sampleAt({ wavelength, flux, continuum }: Spectrum, at: Float64Array): Spectrum {
  const result = blankSpectrum(at);
  const last = wavelength.length - 1;
  let j = 1;
  for (let i = 0; i < at.length; i++) {
    while (j < last && wavelength[j]! < at[i]!) j++;
    const t = Math.max(0, Math.min(1, (at[i]! - wavelength[j - 1]!) / (wavelength[j]! - wavelength[j - 1]!)));
    result.flux[i] = (1 - t) * flux[j - 1]! + t * flux[j]!;
    result.continuum[i] = (1 - t) * continuum[j - 1]! + t * continuum[j]!;
  }
  return result;
}

/** The mean over each pixel, which conserves flux. Pixels meet halfway between their centres. */
export function resample(spectrum: Spectrum, centres: Float64Array): Spectrum {
  const count = centres.length;
  const edges = new Float64Array(count + 1);
  for (let i = 1; i < count; i++) edges[i] = (centres[i - 1]! + centres[i]!) / 2;
  edges[0] = 2 * centres[0]! - edges[1]!;
  edges[count] = 2 * centres[count - 1]! - edges[count - 1]!;
  const { flux, continuum } = deposit(spectrum, blankSpectrum(edges), 0);
  for (let i = 0; i < count; i++) {
    const width = edges[i + 1]! - edges[i]!;
    flux[i]! /= width;
    continuum[i]! /= width;
  }
  return { wavelength: centres, flux: flux.subarray(0, count), continuum: continuum.subarray(0, count) };
}

/**
 * Fills `result` with the mean around each of its wavelengths, weighted by a triangle that ends at the next ones.
 * Unlike a pixel mean, it also keeps the position of a line that is narrower than the step.
 */
export function fillTriangleMeans(spectrum: Spectrum, result: Spectrum): void {
  const { wavelength: nodes, flux, continuum } = deposit(spectrum, result, 1);
  const last = nodes.length - 1;
  for (let i = 0; i <= last; i++) {
    const weight = 2 / (nodes[i < last ? i + 1 : i]! - nodes[i > 0 ? i - 1 : i]!);
    flux[i]! *= weight;
    continuum[i]! *= weight;
  }
}

/**
 * Integrates exactly over each cell between two wavelengths of `sums`. With `share` 0 the left one gets the whole
 * integral; with 1 the right one gets its first moment, and the left one the rest.
 */
function deposit({ wavelength, flux, continuum }: Spectrum, sums: Spectrum, share: 0 | 1): Spectrum {
  const { wavelength: nodes, flux: fluxSums, continuum: continuumSums } = sums;
  const samples = wavelength.length;
  let x = nodes[0]!;
  let next = countUpTo(wavelength, x);
  // The straight piece of the spectrum that holds x: it ends at `end`, and has the values f and c at x.
  let end = x;
  let f = 0;
  let c = 0;
  let fSlope = 0;
  let cSlope = 0;
  let fCarried = 0;
  let cCarried = 0;
  for (let cell = 0; cell < nodes.length - 1; cell++) {
    const left = x;
    const right = nodes[cell + 1]!;
    let fArea = 0;
    let cArea = 0;
    let fMoment = 0;
    let cMoment = 0;
    while (x < right) {
      if (x >= end) {
        const from = Math.max(next - 1, 0);
        const to = Math.min(next, samples - 1);
        end = next++ < samples ? wavelength[to]! : Infinity;
        const perAngstrom = from === to ? 0 : 1 / (end - wavelength[from]!);
        fSlope = (flux[to]! - flux[from]!) * perAngstrom;
        cSlope = (continuum[to]! - continuum[from]!) * perAngstrom;
        f = flux[from]! + fSlope * (x - wavelength[from]!);
        c = continuum[from]! + cSlope * (x - wavelength[from]!);
      }
      const stop = Math.min(right, end);
      const width = stop - x;
      const fPart = (f + 0.5 * width * fSlope) * width;
      const cPart = (c + 0.5 * width * cSlope) * width;
      const arm = x - left + 0.5 * width;
      const spread = width * width * width * (1 / 12);
      fArea += fPart;
      cArea += cPart;
      fMoment += fPart * arm + fSlope * spread;
      cMoment += cPart * arm + cSlope * spread;
      f += width * fSlope;
      c += width * cSlope;
      x = stop;
    }
    const scale = share / (right - left);
    fluxSums[cell] = fCarried + fArea - fMoment * scale;
    continuumSums[cell] = cCarried + cArea - cMoment * scale;
    fCarried = fMoment * scale;
    cCarried = cMoment * scale;
  }
  fluxSums[nodes.length - 1] = fCarried;
  continuumSums[nodes.length - 1] = cCarried;
  return sums;
}
