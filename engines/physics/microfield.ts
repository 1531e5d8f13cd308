/**
 * The ions' electric microfield, and the levels that it dissolves: Hummer & Mihalas (1988, ApJ 331, 794) in the
 * form of Hubeny, Hummer & Lanz (1994, A&A 282, 151), as given by Hubeny & Lanz (2017, Paper II, eqs. 107–108).
 * As in the standard Stark tables, there is one singly charged ion for each electron.
 */
export class Microfield {
  private readonly rise: number;
  private readonly tail: number;

  /** `charge` is that of the atom's core: 1 for a neutral atom, 2 for He II. */
  constructor(
    temperatureK: number,
    private readonly electrons: number,
    charge: number,
  ) {
    const screening = (0.09 * electrons ** (1 / 6)) / Math.sqrt(temperatureK);
    const x = (1 + screening) ** 3.15;
    this.rise = 0.1402 * (x + 4 * (charge - 1) * screening ** 3);
    this.tail = 0.1285 * x;
  }

  /**
   * The chance that the field is weaker than the Holtsmark normal field of `density` ions/cm³. At a level's
   * `dissolvingDensity`, that is its occupation probability.
   */
  weakerThan(density: number): number {
    const s = density / this.electrons;
    const f = this.rise * s * s;
    return f / (f + 1 + this.tail * s);
  }
}

/** The ion density (cm⁻³) whose normal field ionises a level. `n` need not be whole. */
export function dissolvingDensity(n: number, charge: number): number {
  const k = n <= 3 ? 1 : ((16 / 3) * n) / (n + 1) ** 2;
  const field = (8.59e14 * charge ** 3 * k) / n ** 4;
  return field * Math.sqrt(field);
}
