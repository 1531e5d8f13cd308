import type { Gas, Species } from "./gas.js";
import { HELIUM_TERMS, heliumPerState } from "./helium-terms.js";

const HYDROGEN_LEVELS = 8;
const HELIUM_TERM_NAMES = "1 1S,2 3S,2 1S,2 3P,2 1P,3 3S,3 1S,3 3P,3 3D,3 1D,3 1P,4 3S,4 1S,4 3P".split(",");
const IONISED_HELIUM_LEVELS = 14;

/**
 * The 39 populations in cm⁻³ of the atoms of TLUSTY's H/He example, whose last level of H I merges all the higher
 * ones. A `.7` needs them: without any, SYNSPEC 51 runs to its end and writes nonsense.
 */
export function levelPopulations(gas: Gas): number[] {
  const [hydrogen, helium, ionisedHelium] = gas.species as [Species, Species, Species];
  const heliumTerms = HELIUM_TERM_NAMES.map((name) => {
    const { multiplicity, l, energy, dissolvingDensity } = HELIUM_TERMS.get(name)!;
    return (
      multiplicity *
      (2 * l + 1) *
      heliumPerState(gas, energy) *
      helium.microfield.weakerThan(dissolvingDensity)
    );
  });
  return [
    ...hydrogen.populations.subarray(0, HYDROGEN_LEVELS),
    hydrogen.populations.subarray(HYDROGEN_LEVELS).reduce((sum, population) => sum + population),
    gas.protons,
    ...heliumTerms,
    ...ionisedHelium.populations.subarray(0, IONISED_HELIUM_LEVELS),
    gas.alphas,
  ];
}
