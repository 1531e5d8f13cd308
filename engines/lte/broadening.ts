import { BOLTZMANN, ELECTRON_CHARGE, ELECTRON_MASS, PLANCK, RYDBERG_HZ } from "../constants.js";
import type { Gas } from "./gas.js";
import type { Microfield } from "./microfield.js";
import type { StarkPattern } from "./stark-pattern.js";
import { voigt } from "./voigt.js";

/** Per Hz, at a distance in Hz from the line's centre. */
export type Profile = (offsetHz: number) => number;

const HBAR = PLANCK / (2 * Math.PI);
const BOHR_RADIUS = HBAR ** 2 / (ELECTRON_MASS * ELECTRON_CHARGE ** 2);
/** The mean of |x|^1.5 under exp(−x²): Γ(5/4)/√π. */
const GAUSSIAN_WING_MOMENT = 0.511384;
/** The Holtsmark distribution's tail is this times β^−2.5: 15/(4√(2π)). */
const HOLTSMARK_TAIL = 1.496034;
/** The strong collisions' share of the Coulomb logarithm, from n = 2 (Griem, Blaha & Kepple 1979). */
const STRONG_COLLISIONS = [1.5, 1, 0.75, 0.5, 0.4];

export interface HydrogenicTransition {
  charge: number;
  upperN: number;
  /** That of the upper level. */
  dissolvingDensity: number;
  pattern: StarkPattern;
  /** The half width by radiative decay. */
  naturalHz: number;
}

/**
 * A line with the linear Stark effect. Ions are static (Holtsmark 1919; Griem 1974, Spectral Line Broadening by
 * Plasmas, ch. II): at each field strength the shifted components stand as one Gaussian that gives the same far
 * wing. Fields that dissolve the upper level add nothing (Seaton 1990, J. Phys. B 23, 3255), so the area is its
 * occupation probability. Every part is widened by the Doppler effect and by electron impacts.
 */
export function hydrogenicProfile(
  line: HydrogenicTransition,
  gas: Gas,
  microfield: Microfield,
  dopplerHz: number,
): Profile {
  const { central, wingMoment } = line.pattern;
  const normalField = 2.603 * ELECTRON_CHARGE * Math.cbrt(gas.electrons) ** 2;
  const shiftHz = (1.5 * ELECTRON_CHARGE * BOHR_RADIUS * normalField) / (line.charge * PLANCK);
  const spreadHz = shiftHz * Math.cbrt(wingMoment / (1 - central) / GAUSSIAN_WING_MOMENT) ** 2;
  const weights: number[] = [];
  const widths: number[] = [];
  // The field in bins of a factor 2, from the strongest down to where it no longer shows.
  let density = line.dissolvingDensity;
  let beta = Math.cbrt(density / gas.electrons) ** 2 * Math.SQRT1_2;
  const occupation = microfield.weakerThan(density);
  let left = occupation;
  for (; left > 0.02 * occupation && beta * spreadHz > 0.2 * dopplerHz; beta /= 2) {
    density /= 2 * Math.SQRT2;
    const weaker = microfield.weakerThan(density);
    weights.push((left - weaker) * (1 - central));
    widths.push(Math.sqrt((beta * spreadHz) ** 2 + dopplerHz ** 2));
    left = weaker;
  }
  weights.push(left * (1 - central) + occupation * central);
  widths.push(dopplerHz);

  const impactHz = electronImpacts(line, gas);
  // Far out the electrons are static too, and their wing cannot pass that of the ions.
  const staticWing = (Math.PI / 2) * HOLTSMARK_TAIL * wingMoment * shiftHz * Math.sqrt(shiftHz);
  return (offsetHz) => {
    const lorentzHz = line.naturalHz + Math.min(impactHz(offsetHz), staticWing / Math.sqrt(offsetHz));
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i]! * voigt(offsetHz, widths[i]!, lorentzHz);
    return sum;
  };
}

/**
 * The half width by electron impacts, which falls beyond the plasma frequency: Griem, Blaha & Kepple (1979,
 * Phys. Rev. A 19, 2421). Their operator R·R is averaged over the line, where it is 3 (3X/2Z)².
 */
function electronImpacts({ charge, upperN, pattern }: HydrogenicTransition, gas: Gas) {
  const kT = BOLTZMANN * gas.temperatureK;
  const meanSlowness = Math.sqrt((2 * ELECTRON_MASS) / (Math.PI * kT));
  const dipoleSquared = (6.75 * pattern.secondMoment) / charge ** 2;
  const scaleHz = (2 / 3) * gas.electrons * meanSlowness * (HBAR / ELECTRON_MASS) ** 2 * dipoleSquared;
  const plasmaHzSquared = (gas.electrons * ELECTRON_CHARGE ** 2) / (Math.PI * ELECTRON_MASS);
  const perHzSquared = ((upperN ** 2 / (2 * charge)) ** 2 * PLANCK) / (RYDBERG_HZ * kT);
  const strong = STRONG_COLLISIONS[Math.min(upperN, 6) - 2]!;
  return (offsetHz: number) => {
    const y = perHzSquared * (plasmaHzSquared + offsetHz * offsetHz);
    // ln(1 + e^−γ/y) is the exponential integral E₁(y) wherever that is large enough to count.
    return scaleHz * (strong + 0.5 * Math.log(1 + 0.5615 / y));
  };
}
