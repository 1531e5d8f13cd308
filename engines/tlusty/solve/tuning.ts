import type { Keywords } from "../../../shared/domain/grid-spec.js";
import type { Situation } from "./plan.js";

const COMPACT_LOGG = 5;

/** Ng and Kantorovich acceleration are off only from an iteration beyond NITER. */
export const PLAIN = { NITER: 60, IACC: 999, ITEK: 999 };
export const RYBICKI = { ...PLAIN, IFRYB: 1, IDLST: 0 };
/** As in the distribution's white dwarf example (Hubeny & Lanz 2017, Paper III, §7.10.4). */
export const RYBICKI_CONVECTION = { ...RYBICKI, TAUDIV: 0.01, ICONRE: 0, NLAMBD: 4, NLAMT: 4, IACC: 14 };
/** With convection, Rybicki's scheme gives NaN where no layer is unstable. */
export const FULL_CONVECTION = { ...PLAIN, IFRYB: 0, IDLST: 5, ICONV: 3 };
export const DAMPED = { ...PLAIN, DPSILG: 2, DPSILT: 1.05, DPSILN: 1.5, NLAMBD: 4, CHMAXT: 0 };

/** Where the differential form of radiative equilibrium sets in. From 0.5, it oscillates in cool helium. */
export function divisionAt(tauRoss: number): Keywords {
  return { NITER: 60, TAUDIV: tauRoss };
}

/** For a good start: it keeps the first Jacobian, and over-relaxes the populations, which ALI moves only part of the way. */
export function quickAt({
  point,
  isHydrogenHelium,
}: Pick<Situation, "point" | "isHydrogenHelium">): Keywords {
  // These stars need no second lambda iteration, and no temperature derivatives of the ALI rates.
  const isTame = isHydrogenHelium && point.logg >= COMPACT_LOGG;
  return { ITEK: 1, ORELAX: 1.25, ...(isTame && { IRDER: 2, NLAMBD: 1 }) };
}

/** Gets near the solution from afar, on half the depths and with two angles. It never ends a chain. */
export function coarseFor({ isHydrogenHelium }: Situation): Keywords {
  // Hydrogen's masers only upset a coarse run, but without the inverted lines of metals it is a poor start.
  const noMasers = isHydrogenHelium && { ITLAS: 0, NITER: 15 };
  return { ND: 35, NMU: 2, NLAMBD: 1, ITEK: 3, CHMAX: 0.03, ...noMasers };
}

/** For a start that may be far off, from which over-relaxation would overshoot. */
export const STEADY = { ITEK: 3 };
