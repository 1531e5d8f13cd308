import { ELECTRON_MASS, HELIUM_MASS, HYDROGEN_MASS, LIGHT, RYDBERG_HZ } from "../physics/constants.js";
import { dissolvingDensity } from "../physics/microfield.js";
import { heliumGroundCrossSection, hydrogenicCrossSection } from "./cross-sections.js";

export interface Level {
  n: number;
  weight: number;
  edgeHz: number;
  dissolvingDensity: number;
  /** Photoionisation in cm², continued below the edge. */
  crossSection: (hz: number) => number;
}

export interface Ion {
  /** The charge of the core that the outer electron sees. */
  charge: number;
  massG: number;
  /** The edge of a hydrogenic level n is this over n². */
  rydbergHz: number;
  /** The statistical weight of the next ion's ground state. */
  coreWeight: number;
  levels: Level[];
  /** How many of the levels absorb on their own. The last of these stands in for all above it. */
  absorbers: number;
  /** The highest n that has lines. Higher ones are taken as merged into a continuum. */
  lastLineN: number;
}

/** Levels beyond this add under 0.1% to the opacity. */
const HIGHEST_N = 60;
const FINE_STRUCTURE = 7.2973525693e-3;
/** The ionisation energy of He I in cm⁻¹ (NIST Atomic Spectra Database). */
export const HELIUM_LIMIT = 198310.666;

function rydbergOf(charge: number, massG: number): number {
  return RYDBERG_HZ * charge * charge * (1 - ELECTRON_MASS / massG);
}

function hydrogenicLevels(charge: number, massG: number, coreWeight: number, firstN: number): Level[] {
  return Array.from({ length: HIGHEST_N - firstN + 1 }, (_, i) => {
    const n = firstN + i;
    // Dirac's fine structure (Bethe & Salpeter 1957, §17), averaged over the level. It moves Hα by 4 km/s.
    const relativistic = ((FINE_STRUCTURE * charge) / n) ** 2 * (5 / 4 - 1 / n);
    return {
      n,
      weight: 2 * n * n * coreWeight,
      edgeHz: (rydbergOf(charge, massG) / (n * n)) * (1 + relativistic),
      dissolvingDensity: dissolvingDensity(n, charge),
      crossSection: (hz) => hydrogenicCrossSection(n, charge, hz),
    };
  });
}

function hydrogenicIon(charge: number, massG: number, absorbers: number): Ion {
  const levels = hydrogenicLevels(charge, massG, 1, 1);
  return {
    charge,
    massG,
    rydbergHz: rydbergOf(charge, massG),
    coreWeight: 1,
    levels,
    absorbers,
    lastLineN: 40,
  };
}

/** A term of He I, by its energy in cm⁻¹ (NIST). */
function heliumTerm(n: number, weight: number, energy: number, crossSection: Level["crossSection"]): Level {
  const edgeHz = (HELIUM_LIMIT - energy) * LIGHT;
  const effectiveN = Math.sqrt(RYDBERG_HZ / edgeHz);
  return { n, weight, edgeHz, dissolvingDensity: dissolvingDensity(effectiveN, 1), crossSection };
}

/**
 * A term with n = 2. Its cross-section is a power law with the Opacity Project's value at the edge and mean slope
 * over the next octave or so (Fernley, Taylor & Seaton 1987, J. Phys. B 20, 6457).
 */
function secondShellTerm(weight: number, energy: number, atEdgeCm2: number, power: number): Level {
  const edgeHz = (HELIUM_LIMIT - energy) * LIGHT;
  return heliumTerm(2, weight, energy, (hz) => atEdgeCm2 * (edgeHz / hz) ** power);
}

/** Edges are distinct as far as 5 µm, the end of the longest spectrum. */
export const H_I = hydrogenicIon(1, HYDROGEN_MASS, 9);
export const HE_II = hydrogenicIon(2, HELIUM_MASS, 17);
export const HE_I: Ion = {
  charge: 1,
  massG: HELIUM_MASS,
  rydbergHz: rydbergOf(1, HELIUM_MASS),
  coreWeight: 2,
  levels: [
    heliumTerm(1, 1, 0, heliumGroundCrossSection),
    secondShellTerm(3, 159855.97, 5.5e-18, 1.4),
    secondShellTerm(1, 166277.44, 9.5e-18, 1.75),
    secondShellTerm(9, 169086.91, 1.6e-17, 2.9),
    secondShellTerm(3, 171134.9, 1.35e-17, 3.2),
    ...hydrogenicLevels(1, HELIUM_MASS, 2, 3),
  ],
  absorbers: 12,
  lastLineN: 10,
};

export const IONS = [H_I, HE_I, HE_II];

/** The first two Lyman and Balmer lines reach so far that a pseudo-continuum is no stand-in for their far wings. */
export function isKeptWhole(ion: Ion, lowerN: number, upperN: number): boolean {
  return ion !== HE_I && lowerN <= 2 && upperN <= lowerN + 2;
}
