import { BOLTZMANN, ELECTRON_CHARGE, ELECTRON_MASS, LIGHT, PLANCK } from "../constants.js";
import { HELIUM_LINES, type HeliumLine } from "../helium-lines.js";
import { H_I, HE_I, HE_II, HELIUM_LIMIT, IONS, type Ion } from "./atoms.js";
import { hydrogenicProfile, type Profile } from "./broadening.js";
import type { Gas } from "./gas.js";
import { dissolvingDensity } from "./microfield.js";
import { starkPattern } from "./stark-pattern.js";
import { voigt } from "./voigt.js";

export interface Line {
  hz: number;
  massG: number;
  /** Absorption in cm²/g before stimulated emission, by distance from the centre. `dopplerHz` is the 1/e half width. */
  absorptionIn: (gas: Gas, dopplerHz: number) => Profile;
}

/** πe²/mc in cm² Hz. */
const CLASSICAL_STRENGTH = (Math.PI * ELECTRON_CHARGE ** 2) / (ELECTRON_MASS * LIGHT);

/** Every line of H I, He I and He II. */
export const LINES: Line[] = [
  ...hydrogenicLines(H_I),
  ...hydrogenicLines(HE_II),
  ...HELIUM_LINES.map(heliumLine),
];

function hydrogenicLines(ion: Ion): Line[] {
  return ion.levels.slice(0, ion.absorbers - 1).flatMap((lower, index) =>
    ion.levels.slice(index + 1, ion.lastLineN).map((upper) => ({
      hz: lower.edgeHz - upper.edgeHz,
      massG: ion.massG,
      absorptionIn: (gas: Gas, dopplerHz: number) => {
        const { populations, microfield } = gas.species[IONS.indexOf(ion)]!;
        const pattern = starkPattern(lower.n, upper.n);
        const transition = {
          charge: ion.charge,
          upperN: upper.n,
          dissolvingDensity: upper.dissolvingDensity,
          pattern,
          naturalHz: (decayRate(ion, lower.n) + decayRate(ion, upper.n)) / (4 * Math.PI),
        };
        // The profile holds the upper level's occupation probability, which counts relative to the lower's.
        const absorbers =
          populations[index]! / microfield.weakerThan(lower.dissolvingDensity) / gas.densityGCm3;
        const strength = CLASSICAL_STRENGTH * pattern.oscillatorStrength * absorbers;
        const profile = hydrogenicProfile(transition, gas, microfield, dopplerHz);
        return (offsetHz: number) => strength * profile(offsetHz);
      },
    })),
  );
}

/** The mean over a level, in s⁻¹, within a quarter (Bethe & Salpeter 1957, §63). */
function decayRate(ion: Ion, n: number): number {
  return n === 1 ? 0 : (1.0e10 * ion.charge ** 4) / (n ** 4 * Math.sqrt(n));
}

/** A Voigt profile with the table's damping constants. */
function heliumLine(line: HeliumLine): Line {
  const upperN = Math.sqrt(HE_I.rydbergHz / ((HELIUM_LIMIT - line.upperEnergy) * LIGHT));
  return {
    hz: (LIGHT * 1e8) / line.wavelength,
    massG: HE_I.massG,
    absorptionIn: (gas, dopplerHz) => {
      const { populations, microfield } = gas.species[IONS.indexOf(HE_I)]!;
      const boltzmann = Math.exp((-PLANCK * LIGHT * line.lowerEnergy) / (BOLTZMANN * gas.temperatureK));
      const occupation = microfield.weakerThan(dissolvingDensity(upperN, 1));
      const absorbers = (populations[0]! * boltzmann * occupation) / gas.densityGCm3;
      const strength = CLASSICAL_STRENGTH * 10 ** line.logGf * absorbers;
      const lorentzHz = (line.gammaRadiative + line.gammaStark * gas.electrons) / (4 * Math.PI);
      return (offsetHz) => strength * voigt(offsetHz, dopplerHz, lorentzHz);
    },
  };
}
