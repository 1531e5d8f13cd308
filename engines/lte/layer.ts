import { Continuum, planck } from "./continuum.js";
import type { Quadrature } from "./frequencies.js";
import type { Gas } from "./gas.js";

/** A gas with its opacities in cm²/g, by frequency of the quadrature. */
export interface Layer {
  gas: Gas;
  absorption: Float64Array;
  scattering: number;
  rosseland: number;
  planck: Float64Array;
}

/** The Rosseland mean is harmonic, weighted by ∂B/∂T (Mihalas 1978, Stellar Atmospheres, §3-2). */
export function layerOf(gas: Gas, { photons, weights }: Quadrature): Layer {
  const continuum = new Continuum(gas);
  const { scattering, perHz } = continuum;
  const absorption = new Float64Array(photons.length);
  const source = new Float64Array(photons.length);
  let total = 0;
  let transparency = 0;
  for (let i = 0; i < photons.length; i++) {
    const photon = photons[i]!;
    const boltzmann = Math.exp(-photon.hz * perHz);
    absorption[i] =
      (continuum.absorption(photon) + continuum.pseudoContinuum(photon.asLines)) * (1 - boltzmann);
    source[i] = planck(photon.hz, boltzmann);
    const weight = (weights[i]! * source[i]! * photon.hz) / (1 - boltzmann);
    total += weight;
    transparency += weight / (absorption[i]! + scattering);
  }
  return { gas, absorption, scattering, rosseland: total / transparency, planck: source };
}
