import { BOLTZMANN, LIGHT, PLANCK } from "../physics/constants.js";
import { HELIUM_LINES } from "../physics/helium-lines.js";
import { dissolvingDensity } from "../physics/microfield.js";
import { HE_I, HELIUM_LIMIT, IONS } from "./atoms.js";
import type { Gas } from "./gas.js";

/** An LS term of He I. */
export interface HeliumTerm {
  n: number;
  /** 2S + 1. */
  multiplicity: number;
  l: number;
  /** Above the ground state, in cm⁻¹. */
  energy: number;
  dissolvingDensity: number;
}

/** The terms that the shared table of lines names, by names such as "2 3P". */
export const HELIUM_TERMS = new Map(
  HELIUM_LINES.flatMap((line) => [named(line.lower, line.lowerEnergy), named(line.upper, line.upperEnergy)]),
);

function named(name: string, energy: number): [string, HeliumTerm] {
  const effectiveN = Math.sqrt(HE_I.rydbergHz / ((HELIUM_LIMIT - energy) * LIGHT));
  const term = {
    n: Number.parseInt(name, 10),
    multiplicity: Number(name.at(-2)),
    l: "SPDF".indexOf(name.at(-1)!),
    energy,
    dissolvingDensity: dissolvingDensity(effectiveN, 1),
  };
  return [name, term];
}

/** The population in cm⁻³ of one undisturbed state at an energy in cm⁻¹ (Boltzmann). */
export function heliumPerState(gas: Gas, energy: number): number {
  const ground = gas.species[IONS.indexOf(HE_I)]!.populations[0]!;
  return ground * Math.exp((-PLANCK * LIGHT * energy) / (BOLTZMANN * gas.temperatureK));
}
