import { RYDBERG_HZ } from "../physics/constants.js";

const HZ_PER_EV = 2.417989242e14;

/**
 * Photoionisation of a hydrogenic level in cm², continued below its edge: Kramers' formula (Mihalas 1978, Stellar
 * Atmospheres, §4-2) times a Gaunt factor.
 */
export function hydrogenicCrossSection(n: number, charge: number, hz: number): number {
  const aboveEdge = Math.max(1, (hz * n * n) / (RYDBERG_HZ * charge * charge));
  return (2.815e29 * charge ** 4 * boundFreeGaunt(n, aboveEdge)) / (n ** 5 * hz * hz * hz);
}

/** `x` is the frequency over that of the edge. */
function boundFreeGaunt(n: number, x: number): number {
  if (n === 1) {
    // Exact: Stobbe (1930); Bethe & Salpeter (1957, Quantum Mechanics of One- and Two-Electron Atoms, §71).
    const k = Math.sqrt(x - 1) + 1e-9;
    const coulomb = Math.exp((-4 * Math.atan(k)) / k) / (1 - Math.exp((-2 * Math.PI) / k));
    return (8 * Math.PI * Math.sqrt(3) * coulomb) / x;
  }
  // Menzel & Pekeris (1935, MNRAS 96, 77), as corrected by Burgess; Seaton (1959, MNRAS 119, 81).
  const u = x - 1;
  const scale = Math.cbrt(1 / (n * x) ** 2);
  return 1 + 0.1728 * scale * (u - 1) - 0.0496 * scale * scale * (u * u + (4 * u) / 3 + 1);
}

/** Photoionisation of the ground state of He I in cm²: the fit of Verner et al. (1996, ApJ 465, 487). */
export function heliumGroundCrossSection(hz: number): number {
  const x = hz / HZ_PER_EV / 13.61 - 0.4434;
  const y = Math.hypot(x, 2.136);
  const power = 3.188;
  const shape = y ** (power / 2 - 5.5) * (1 + Math.sqrt(y / 1.469)) ** -power;
  return 9.492e-16 * ((x - 1) ** 2 + 2.039 ** 2) * shape;
}

/**
 * The thermal mean of the free-free Gaunt factor. The first argument is (hν / Z² Ry)^⅓, and `u` is hν/kT.
 *
 * It is the expansion of Menzel & Pekeris (1935) averaged over a Maxwellian. That falls away towards low
 * frequencies, where the logarithmic law in the form of Draine (2011, Physics of the Interstellar and
 * Intergalactic Medium, eq. 10.9) takes over.
 */
export function freeFreeGaunt(cubeRootOfRydbergs: number, u: number): number {
  const r = cubeRootOfRydbergs;
  const v = 1 / u;
  const expansion = 1 + 0.1728 * r * (1 + 2 * v) - 0.0496 * r * r * (1 + (2 / 3) * v + (4 / 3) * v * v);
  if (u > 3) return expansion;
  // Z ν₉ / T₄^1.5 = 52,480 (u / r)^1.5
  const logarithm = 5.96 - (Math.sqrt(3) / Math.PI) * (Math.log(52480) + 1.5 * Math.log(u / r));
  return Math.max(expansion, Math.log(Math.exp(logarithm) + Math.E));
}

/**
 * Free-free absorption by an electron near a neutral helium atom (He⁻) in cm⁵, with stimulated emission taken off:
 * the fit of Carbon, Gingerich & Latham (1969) to John (1968), as in ATLAS (Kurucz 1970, SAO Special Report 309).
 */
export function negativeHeliumFreeFree(hz: number, temperatureK: number): number {
  const x = 1 / hz;
  const a = 3.397e-46 + x * (-5.216e-31 + x * 7.039e-15);
  const b = -4.116e-42 + x * (1.067e-26 + x * 8.135e-11);
  const c = 5.081e-37 + x * (-8.724e-23 - x * 5.659e-8);
  return a * temperatureK + b + c / temperatureK;
}
