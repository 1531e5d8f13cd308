import type { Params } from "./params.js";

/** One unit on each axis is about one safe step from a seed. Teff is scaled in the log. */
const TEFF_STEP_LN = 0.07;
const STEPS: Record<string, number> = { logg: 0.2, loghe: 0.5, vturb: 5 };
const METAL_STEP_DEX = 1;

export function toScaled(axis: string, value: number): number {
  return axis === "teff" ? Math.log(value) / TEFF_STEP_LN : value / (STEPS[axis] ?? METAL_STEP_DEX);
}

export function fromScaled(axis: string, scaled: number): number {
  return axis === "teff" ? Math.exp(scaled * TEFF_STEP_LN) : scaled * (STEPS[axis] ?? METAL_STEP_DEX);
}

/** The distance in safe steps, over the axes that both points have. */
export function scaledDistance(a: Params, b: Params): number {
  let sum = 0;
  for (const [axis, value] of Object.entries(a)) {
    sum += (toScaled(axis, value) - toScaled(axis, b[axis] ?? value)) ** 2;
  }
  return Math.sqrt(sum);
}
