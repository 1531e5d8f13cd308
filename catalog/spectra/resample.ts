import type { Spectrum } from "../../shared/spectrum.js";
import { countUpTo } from "./mesh.js";

// A spectrum is the broken line through its samples, and keeps its end values beyond them.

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
  const { flux, continuum } = deposit(spectrum, edges, 0);
  for (let i = 0; i < count; i++) {
    const width = edges[i + 1]! - edges[i]!;
    flux[i]! /= width;
    continuum[i]! /= width;
  }
  return { wavelength: centres, flux: flux.subarray(0, count), continuum: continuum.subarray(0, count) };
}

/**
 * The mean around each node, weighted by a triangle that ends at the next nodes. Unlike a pixel mean, it also
 * keeps the position of a line that is narrower than the step.
 */
export function triangleMeans(spectrum: Spectrum, nodes: Float64Array): Spectrum {
  const result = deposit(spectrum, nodes, 1);
  const last = nodes.length - 1;
  for (let i = 0; i <= last; i++) {
    const weight = 2 / (nodes[i < last ? i + 1 : i]! - nodes[i > 0 ? i - 1 : i]!);
    result.flux[i]! *= weight;
    result.continuum[i]! *= weight;
  }
  return result;
}

/**
 * Integrates exactly over each cell between two nodes. With `share` 0 the left node gets the whole integral; with
 * 1 the right node gets its first moment, and the left node the rest.
 */
function deposit({ wavelength, flux, continuum }: Spectrum, nodes: Float64Array, share: 0 | 1): Spectrum {
  const result = blankSpectrum(nodes);
  const { flux: fluxSums, continuum: continuumSums } = result;
  const samples = wavelength.length;
  let x = nodes[0]!;
  let next = countUpTo(wavelength, x);
  let cell = 0;
  while (cell < nodes.length - 1) {
    // One straight piece of the spectrum, up to sample `next`.
    const from = Math.max(next - 1, 0);
    const to = Math.min(next, samples - 1);
    const end = next < samples ? wavelength[next]! : Infinity;
    const perAngstrom = from === to ? 0 : 1 / (end - wavelength[from]!);
    const fluxSlope = (flux[to]! - flux[from]!) * perAngstrom;
    const continuumSlope = (continuum[to]! - continuum[from]!) * perAngstrom;
    while (x < end && cell < nodes.length - 1) {
      const left = nodes[cell]!;
      const right = nodes[cell + 1]!;
      const stop = Math.min(right, end);
      const width = stop - x;
      const middle = x + width / 2;
      const f = (flux[from]! + fluxSlope * (middle - wavelength[from]!)) * width;
      const c = (continuum[from]! + continuumSlope * (middle - wavelength[from]!)) * width;
      const scale = share / (right - left);
      const spread = width * width * width * (1 / 12);
      const fRight = (f * (middle - left) + fluxSlope * spread) * scale;
      const cRight = (c * (middle - left) + continuumSlope * spread) * scale;
      fluxSums[cell]! += f - fRight;
      continuumSums[cell]! += c - cRight;
      fluxSums[cell + 1]! += fRight;
      continuumSums[cell + 1]! += cRight;
      x = stop;
      if (stop === right) cell++;
    }
    next++;
  }
  return result;
}
