import { engine } from "../../engines/tlusty/engine.js";
import type { Keywords, Step } from "../../shared/domain/grid-spec.js";
import type { Spectrum } from "../../shared/domain/spectrum.js";
import type { BenchGrid, BenchPoint } from "./grid.js";

export interface Sample extends BenchPoint {
  atmosphere: Uint8Array;
  isSeeded: boolean;
}

const TIGHT = { CHMAX: 1e-5, NITER: 150 };

/**
 * The largest relative error of our spectrum and of the cold chain's. The reference owes nothing to stargrid's
 * methods: it is the cold chain's model, run on with the stock atoms to changes of 1e-5. Undefined without one.
 */
export async function spectrumErrors(grid: BenchGrid, { coords: params, keywords, atmosphere }: Sample) {
  const run = (step: Step, start: Uint8Array | undefined, more: Keywords = {}) =>
    engine.runStep({ params, step, start, userKeywords: { ...keywords, ...more } }, grid.context);
  const spectrumOf = async (model: Uint8Array) => {
    const result = await engine.synthesize(
      { params, atmosphere: model, userKeywords: keywords },
      grid.spectrumContext,
    );
    if ("reason" in result) throw new Error(result.reason);
    return result.spectrum;
  };
  const chain = engine.chain(grid.context.settings);
  let cold: Uint8Array | undefined;
  for (const step of chain) cold = (await run(step, cold)).atmosphere;
  const tight = cold && (await run(chain.at(-1)!, cold, TIGHT));
  if (!cold || !tight?.verdict.converged || !tight.atmosphere) return undefined;
  const reference = await spectrumOf(tight.atmosphere);
  return {
    ours: largestError(await spectrumOf(atmosphere), reference),
    cold: largestError(await spectrumOf(cold), reference),
  };
}

/** SYNSPEC's wavelengths can differ between models, so the reference is interpolated. */
function largestError({ wavelength, flux }: Spectrum, reference: Spectrum): number {
  let largest = 0;
  let j = 0;
  for (const [i, at] of wavelength.entries()) {
    while (j < reference.wavelength.length - 2 && reference.wavelength[j + 1]! < at) j++;
    const part = (at - reference.wavelength[j]!) / (reference.wavelength[j + 1]! - reference.wavelength[j]!);
    const wanted = reference.flux[j]! * (1 - part) + reference.flux[j + 1]! * part;
    largest = Math.max(largest, Math.abs(flux[i]! / wanted - 1));
  }
  return largest;
}
