import { BOLTZMANN, ELECTRON_MASS, HELIUM_MASS, HYDROGEN_MASS, PLANCK } from "../physics/constants.js";
import { Microfield } from "../physics/microfield.js";
import { H_I, HE_I, HE_II, type Ion } from "./atoms.js";

/** One ion's part of a gas. */
export interface Species {
  microfield: Microfield;
  /** By level, in cm⁻³. */
  populations: Float64Array;
}

/** Hydrogen and helium in LTE. Densities are in cm⁻³. */
export interface Gas {
  temperatureK: number;
  electrons: number;
  protons: number;
  /** He II, in all its levels. */
  heliumIons: number;
  alphas: number;
  densityGCm3: number;
  /** In dyn/cm². */
  pressure: number;
  /** In the order of `IONS`. */
  species: Species[];
}

/**
 * The gas at a given electron density, which makes every quantity explicit. `helium` is n(He)/n(H).
 * Saha–Boltzmann with occupation probabilities: Hubeny & Lanz (2017, Paper II, §2.6).
 */
export function gasAt(temperatureK: number, electrons: number, helium: number): Gas {
  const h = boundPerIon(H_I, temperatureK, electrons);
  const heI = boundPerIon(HE_I, temperatureK, electrons);
  const heII = boundPerIon(HE_II, temperatureK, electrons);
  const protonShare = 1 / (1 + h.total);
  const alphaShare = helium / (1 + heII.total * (1 + heI.total));
  const hydrogen = electrons / (protonShare + alphaShare * (2 + heII.total));
  const protons = hydrogen * protonShare;
  const alphas = hydrogen * alphaShare;
  scale(h.populations, protons);
  scale(heI.populations, alphas * heII.total);
  scale(heII.populations, alphas);
  return {
    temperatureK,
    electrons,
    protons,
    heliumIons: alphas * heII.total,
    alphas,
    densityGCm3: hydrogen * (HYDROGEN_MASS + helium * HELIUM_MASS),
    pressure: (hydrogen * (1 + helium) + electrons) * BOLTZMANN * temperatureK,
    species: [h, heI, heII],
  };
}

/** The population of each level, and of all, over that of the next ion. */
function boundPerIon(ion: Ion, temperatureK: number, electrons: number) {
  const kT = BOLTZMANN * temperatureK;
  const thermalVolume = (PLANCK ** 2 / (2 * Math.PI * ELECTRON_MASS * kT)) ** 1.5;
  const saha = (electrons * thermalVolume) / (2 * ion.coreWeight);
  const microfield = new Microfield(temperatureK, electrons, ion.charge);
  const populations = new Float64Array(ion.levels.length);
  let total = 0;
  for (let i = 0; i < populations.length; i++) {
    const level = ion.levels[i]!;
    const occupation = microfield.weakerThan(level.dissolvingDensity);
    populations[i] = saha * level.weight * occupation * Math.exp((PLANCK * level.edgeHz) / kT);
    total += populations[i]!;
  }
  return { microfield, populations, total };
}

function scale(values: Float64Array, factor: number): void {
  for (let i = 0; i < values.length; i++) values[i]! *= factor;
}
