import { LIGHT } from "../physics/constants.js";
import { HELIUM_LINES, type HeliumLine } from "../physics/helium-lines.js";
import { HE_I } from "./atoms.js";
import { HELIUM_TERMS, type HeliumTerm, heliumPerState } from "./helium-terms.js";
import type { Line } from "./line.js";

/** The shared table's lines, each with its forbidden components. */
export function neutralHeliumLines(): Line[] {
  return HELIUM_LINES.flatMap(components);
}

/**
 * Electron impacts have the table's widths. The ions' field mixes the upper term with each neighbour in its shell, as
 * a system of two levels (Bethe & Salpeter 1957, §56; Barnard, Cooper & Shamey 1969, A&A 1, 28): the two repel, by
 * the quadratic Stark effect in a weak field and the linear in a strong one, and the neighbour borrows strength.
 */
function components(line: HeliumLine): Line[] {
  const upper = HELIUM_TERMS.get(line.upper)!;
  const neighbours = [...HELIUM_TERMS.values()]
    .filter(
      ({ n, multiplicity, l }) =>
        n === upper.n && multiplicity === upper.multiplicity && Math.abs(l - upper.l) === 1,
    )
    .map((term) => ({ gapHz: (term.energy - upper.energy) * LIGHT, coupling: couplingSquared(upper, term) }));
  const wingMoment = neighbours.reduce((sum, { coupling }) => sum + coupling, 0) ** 0.75;
  const gf = 10 ** line.logGf;
  return [undefined, ...neighbours].map((borrower) => ({
    ion: HE_I,
    hz: (LIGHT * 1e8) / line.wavelength + (borrower?.gapHz ?? 0),
    oscillatorsIn: (gas) => gf * heliumPerState(gas, line.lowerEnergy),
    broadening: () => ({
      charge: 1,
      dissolvingDensity: upper.dissolvingDensity,
      naturalHz: line.gammaRadiative / (4 * Math.PI),
      wingMoment,
      inField(unitShiftHz) {
        // Strengths are relative to the allowed line's: tan² of the mixing angle.
        let own = 1;
        let total = 1;
        let shiftSquared = 0;
        for (const neighbour of neighbours) {
          const halfGapHz = Math.abs(neighbour.gapHz) / 2;
          const halfSplitHz = Math.sqrt(
            halfGapHz * halfGapHz + neighbour.coupling * unitShiftHz * unitShiftHz,
          );
          const borrowed = (halfSplitHz - halfGapHz) / (halfSplitHz + halfGapHz);
          if (neighbour === borrower) own = borrowed;
          total += borrowed;
          shiftSquared += (halfSplitHz - halfGapHz) ** 2;
        }
        return { shifted: own / total, shiftHz: Math.sqrt(shiftSquared), unshifted: 0 };
      },
      impactsIn: (gas) => () => (line.gammaStark * gas.electrons) / (4 * Math.PI),
    }),
  }));
}

/** The square of ⟨z⟩ between two terms of one shell, as in hydrogen, averaged over m, in units of (3/2) a₀. */
function couplingSquared({ n, l }: HeliumTerm, other: HeliumTerm): number {
  const greater = Math.max(l, other.l);
  return (n * n * (n * n - greater * greater) * greater) / (3 * (2 * l + 1));
}
