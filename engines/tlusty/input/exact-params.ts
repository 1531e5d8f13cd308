import type { Params } from "../../../shared/domain/params.js";

/** A `.5` has abundances as ratios of seven digits, and its keyword file has VTB to two decimals. */
const ABUNDANCE_ERROR_DEX = 5e-7;
const VTURB_ERROR_KM_S = 0.0051;

/**
 * Undoes the rounding of parameters that were read from a `.5`. Our own files note each exact value in a comment,
 * which counts only while it agrees with the number that TLUSTY reads. In other files, a ratio that is a short
 * logarithm to all its digits (3.162278e-3) gives that logarithm (-2.5).
 */
export function exactParams(read: Params, text: string): Params {
  const notes = [...text.matchAll(/!.*\b(log[a-z]+|vturb)=(\S+)/g)];
  const noted = new Map(notes.map(([, axis, value]) => [axis, Number(value)]));
  const exact = Object.entries(read).map(([axis, value]) => {
    if (axis === "teff" || axis === "logg") return [axis, value];
    const error = axis === "vturb" ? VTURB_ERROR_KM_S : ABUNDANCE_ERROR_DEX;
    const candidates = [noted.get(axis), Number(value.toFixed(4)) + 0];
    return [axis, candidates.find((each) => each !== undefined && Math.abs(each - value) <= error) ?? value];
  });
  return Object.fromEntries(exact);
}
