import { abundanceAxis, ELEMENTS, type Params } from "../../shared/domain/params.js";
import { ATOMIC_MASS, HELIUM_MASS, HYDROGEN_MASS, LIGHT, STEFAN, THOMSON } from "./constants.js";

/** Atomic numbers, by axis. */
const METALS = new Map(ELEMENTS.map((_, i) => [abundanceAxis(i + 1), i + 1] as const).slice(2));

/**
 * Γ, the radiative acceleration on free electrons over gravity, in a fully ionised gas (Hubeny & Mihalas 2014,
 * Theory of Stellar Atmospheres, ch. 17). Any other opacity only adds to it. An element without an axis is absent.
 */
export function eddingtonGamma(params: Params): number {
  const helium = 10 ** (params.loghe ?? -Infinity);
  let electrons = 1 + 2 * helium;
  let massG = HYDROGEN_MASS + HELIUM_MASS * helium;
  for (const axis in params) {
    const z = METALS.get(axis);
    if (z === undefined) continue;
    const atoms = 10 ** (params[axis] ?? -Infinity);
    // A metal has about two nucleons for each electron.
    electrons += z * atoms;
    massG += 2 * z * ATOMIC_MASS * atoms;
  }
  return (((THOMSON * electrons) / massG) * STEFAN * params.teff ** 4) / (LIGHT * 10 ** params.logg);
}

/** A sentence on why no static atmosphere exists at this point, if electron scattering alone rules it out. */
export function whyBeyondEddington(params: Params): string | undefined {
  const gamma = eddingtonGamma(params);
  if (!(gamma >= 1)) return undefined;
  const leastLogg = Math.ceil((params.logg + Math.log10(gamma)) * 100) / 100;
  return (
    `Beyond the Eddington limit: radiation pushes on the free electrons ${gamma.toFixed(2)} times as hard as gravity pulls, ` +
    `so no static atmosphere exists. At ${params.teff} K, log g must be above ${leastLogg}.`
  );
}
