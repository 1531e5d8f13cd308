import { ELECTRON_CHARGE, ELECTRON_MASS, LIGHT } from "../physics/constants.js";
import { IONS, type Ion } from "./atoms.js";
import { type Profile, type StarkLine, starkProfile } from "./broadening.js";
import type { Gas } from "./gas.js";

export interface Line {
  ion: Ion;
  hz: number;
  /** The oscillator strength times the lower level's population in cm⁻³, over its occupation probability. */
  oscillatorsIn: (gas: Gas) => number;
  /** Is put off until the line is needed, since it takes a sum over all Stark components. */
  broadening: () => StarkLine;
}

/** πe²/mc in cm² Hz. */
const CLASSICAL_STRENGTH = (Math.PI * ELECTRON_CHARGE ** 2) / (ELECTRON_MASS * LIGHT);

/**
 * Absorption in cm²/g before stimulated emission, by distance from the centre (Mihalas 1978, Stellar Atmospheres,
 * §4-1). `dopplerHz` is the 1/e half width.
 */
export function lineAbsorption(line: Line, gas: Gas, dopplerHz: number): Profile {
  const strength = (CLASSICAL_STRENGTH * line.oscillatorsIn(gas)) / gas.densityGCm3;
  const profile = starkProfile(
    line.broadening(),
    gas,
    gas.species[IONS.indexOf(line.ion)]!.microfield,
    dopplerHz,
  );
  return (offsetHz) => strength * profile(offsetHz);
}
