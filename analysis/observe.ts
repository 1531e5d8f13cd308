import { airToVacuum, vacuumToAir } from "../shared/domain/air.js";
import type { Medium, Spectrum } from "../shared/domain/spectrum.js";
import { InputError } from "../shared/runtime/errors.js";
import { type Broadening, broadener, reachAt, widthAt } from "./broaden.js";
import { countUpTo, LIGHT_KM_S, type Mesh, meshOver, type Range, wavelengthsOf } from "./mesh.js";
import { resample, sampleAt } from "./resample.js";

/** What the user asks of a spectrum. Wavelengths are in Å, in `medium`. */
export interface Observation extends Broadening {
  range?: Range | undefined;
  step?: number | undefined;
  /** c·Δln λ, in km/s. */
  log_step?: number | undefined;
  medium?: Medium | undefined;
  normalize: boolean;
}

/** The range, medium and size of a stored spectrum. */
export interface Coverage {
  range: Range;
  medium: Medium;
  samples: number;
}

/** An observation with its defaults filled in from the stored spectra. */
export interface ObservingPlan extends Broadening {
  range: Range;
  medium: Medium;
  normalize: boolean;
  /** Without one, each spectrum keeps its own wavelengths. */
  mesh: Mesh | undefined;
  /** The broadening reaches beyond the stored range, where the spectrum is extended with its end values. */
  padded: boolean;
}

/** Pixels of a fifth of the FWHM widen a line by less than 1%. */
const PIXELS_PER_WIDTH = 5;
/** Wavelengths nearer than this, in Å, count as one. */
const SAME_A = 1e-4;

function converter(from: Medium, to: Medium): (wavelength: number) => number {
  if (from === to) return (wavelength) => wavelength;
  return to === "air" ? vacuumToAir : airToVacuum;
}

/** The stored range in a medium. Throws unless it holds `wanted`. */
function storedRange(stored: Coverage, medium: Medium, wanted?: Range): Range {
  const convert = converter(stored.medium, medium);
  const [first, last] = [convert(stored.range[0]), convert(stored.range[1])];
  if (wanted && (wanted[0] < first - SAME_A || wanted[1] > last + SAME_A)) {
    const covered = `${Math.ceil(first * 100) / 100}..${Math.floor(last * 100) / 100}`;
    throw new InputError(
      `The range ${wanted.join("..")} Å is not within the stored spectra, which cover ${covered} Å in ${medium}.`,
    );
  }
  return [first, last];
}

/** With `sharedMesh`, the plan has a mesh even if no step was asked for. */
export function planObservation(asked: Observation, stored: Coverage, sharedMesh = false): ObservingPlan {
  const medium = asked.medium ?? stored.medium;
  const [first, last] = storedRange(stored, medium, asked.range);
  const exact = [first + reachAt(asked, first), last - reachAt(asked, last)] as const;
  const start = asked.step ? Math.ceil(exact[0] / asked.step - 1e-9) * asked.step : exact[0];
  const range = asked.range ?? [start, exact[1]];
  if (exact[0] >= exact[1]) {
    throw new InputError(
      `The broadening is wider than the stored range, ${stored.range.join("..")} Å. Compute the grid on a wider range.`,
    );
  }
  let mesh: Mesh | undefined;
  if (asked.step) mesh = meshOver(range, asked.step, false);
  else if (asked.log_step) mesh = meshOver(range, asked.log_step / LIGHT_KM_S, true);
  else if (sharedMesh) {
    const storedStep = Math.log(last / first) / stored.samples;
    mesh = meshOver(range, Math.max(storedStep, widthAt(asked, last) / last / PIXELS_PER_WIDTH), true);
  }
  if (mesh && mesh.count < 2) throw new InputError("The step is wider than the range. Take a smaller one.");
  const padded = range[0] < exact[0] - SAME_A || range[1] > exact[1] + SAME_A;
  return { ...asked, medium, range, mesh, padded };
}

/** Changes the medium, broadens, resamples and normalises, in that order. The input is left as it is. */
export function observer(plan: ObservingPlan): (spectrum: Spectrum, stored: Coverage) => Spectrum {
  const { range, mesh, medium } = plan;
  const centres = mesh && wavelengthsOf(mesh);
  const pixelAt = (wavelength: number) =>
    mesh?.log ? wavelength * Math.expm1(mesh.step) : (mesh?.step ?? 0);
  const [first, last] = range;
  const covered: Range = [Math.max(first - pixelAt(first) / 2, first / 2), last + pixelAt(last) / 2];
  const broaden = broadener(plan, covered, pixelAt(first));
  return (spectrum, stored) => {
    storedRange(stored, medium, range);
    const wavelength =
      stored.medium === medium
        ? spectrum.wavelength
        : spectrum.wavelength.map(converter(stored.medium, medium));
    const broadened = broaden({ ...spectrum, wavelength });
    const result = centres ? resample(broadened, centres) : sampleAt(broadened, within(wavelength, range));
    if (plan.normalize) {
      for (let i = 0; i < result.flux.length; i++) result.flux[i]! /= result.continuum[i]!;
      result.continuum.fill(1);
    }
    return result;
  };
}

/** The ends of the range, and the samples between them. */
function within(wavelength: Float64Array, [first, last]: Range): Float64Array {
  const inside = wavelength.subarray(
    countUpTo(wavelength, first + SAME_A),
    countUpTo(wavelength, last - SAME_A),
  );
  const result = new Float64Array(inside.length + 2).fill(first, 0, 1).fill(last, -1);
  result.set(inside, 1);
  return result;
}
