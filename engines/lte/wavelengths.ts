import type { Spectrum } from "../../shared/domain/spectrum.js";

export interface Sample {
  wavelength: number;
  flux: number;
  continuum: number;
}

/** The widest and the narrowest spacing, over the wavelength. */
const WIDEST = 1 / 500;
const NARROWEST = 1e-6;
/** An interval is halved again if a straight line misses its middle by this share of the continuum. */
const TOLERANCE = 1e-3;

/** Samples from one end of `range` to the other: at each line's centre, and as closely as the flux's bends need. */
export function sampleAdaptively(
  [from, to]: [number, number],
  centres: number[],
  sampleAt: (wavelength: number) => Sample,
): Sample[] {
  const samples = [sampleAt(from)];
  const extendTo = (right: Sample) => {
    const left = samples.at(-1)!;
    const width = (right.wavelength - left.wavelength) / left.wavelength;
    if (width < 2 * NARROWEST) return void samples.push(right);
    const middle = sampleAt((left.wavelength + right.wavelength) / 2);
    const miss = Math.abs(middle.flux - (left.flux + right.flux) / 2);
    if (width > WIDEST || miss > TOLERANCE * middle.continuum) {
      extendTo(middle);
      extendTo(right);
    } else {
      samples.push(middle, right);
    }
  };
  for (const centre of centres.toSorted((a, b) => a - b)) {
    const gap = NARROWEST * centre;
    if (centre > samples.at(-1)!.wavelength + gap && centre < to - gap) extendTo(sampleAt(centre));
  }
  extendTo(sampleAt(to));
  return samples;
}

/** The samples as a spectrum, with straight lines filled in so that no spacing passes `step`. */
export function fillIn(samples: Sample[], step: number): Spectrum {
  const pieces = samples.map(({ wavelength }, i) =>
    i === 0 ? 1 : Math.floor((wavelength - samples[i - 1]!.wavelength) / step) + 1,
  );
  const length = pieces.reduce((sum, count) => sum + count);
  const column = (key: keyof Sample) => {
    const values = new Float64Array(length);
    let at = 0;
    samples.forEach((sample, i) => {
      const stride = (sample[key] - (samples[i - 1] ?? sample)[key]) / pieces[i]!;
      for (let back = pieces[i]! - 1; back >= 0; back--) values[at++] = sample[key] - back * stride;
    });
    return values;
  };
  return { wavelength: column("wavelength"), flux: column("flux"), continuum: column("continuum") };
}
