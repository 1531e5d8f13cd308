import { IONS, type Ion, isKeptWhole, type Level } from "./atoms.js";
import { hydrogenicImpacts } from "./broadening.js";
import type { Line } from "./line.js";
import { starkPattern } from "./stark-pattern.js";

/** The lines of H I or He II, without fine structure. */
export function hydrogenicLines(ion: Ion): Line[] {
  return ion.levels
    .slice(0, ion.absorbers - 1)
    .flatMap((lower) =>
      ion.levels.slice(lower.n, ion.lastLineN).map((upper) => lineBetween(ion, lower, upper)),
    );
}

function lineBetween(ion: Ion, lower: Level, upper: Level): Line {
  return {
    ion,
    hz: lower.edgeHz - upper.edgeHz,
    oscillatorsIn(gas) {
      const { populations, microfield } = gas.species[IONS.indexOf(ion)]!;
      const { oscillatorStrength } = starkPattern(lower.n, upper.n);
      return (
        (oscillatorStrength * populations[lower.n - 1]!) / microfield.weakerThan(lower.dissolvingDensity)
      );
    },
    broadening() {
      const { central, wingMoment, secondMoment } = starkPattern(lower.n, upper.n);
      const meanShift = Math.cbrt(wingMoment / (1 - central)) ** 2;
      return {
        charge: ion.charge,
        dissolvingDensity: (isKeptWhole(ion, lower.n, upper.n) ? lower : upper).dissolvingDensity,
        naturalHz: (decayRate(ion, lower.n) + decayRate(ion, upper.n)) / (4 * Math.PI),
        wingMoment,
        inField: (unitShiftHz) => ({
          shifted: 1 - central,
          shiftHz: meanShift * unitShiftHz,
          unshifted: central,
        }),
        impactsIn: (gas) => hydrogenicImpacts(ion.charge, upper.n, secondMoment, gas),
      };
    },
  };
}

/** The mean over a level in s⁻¹, which falls as n^−4.5 (Bethe & Salpeter 1957, §63); at n = 2 it is 4.7 × 10⁸ Z⁴. */
function decayRate({ charge }: Ion, n: number): number {
  return n === 1 ? 0 : 4.7e8 * charge ** 4 * (2 / n) ** 4.5;
}
