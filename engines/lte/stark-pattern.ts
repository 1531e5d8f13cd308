/** What a hydrogenic line's broadening needs of its Stark components, which are shifted by (3/2) e a₀ F X / Z. */
export interface StarkPattern {
  oscillatorStrength: number;
  /** The share of the strength that is not shifted. */
  central: number;
  /** The means over the whole line of |X|^1.5 and X². */
  wingMoment: number;
  secondMoment: number;
}

const known = new Map<number, StarkPattern>();

/**
 * Sums over the components between parabolic states, whose strengths are Gordon's (1929, Ann. Phys. 394, 1031;
 * Bethe & Salpeter 1957, Quantum Mechanics of One- and Two-Electron Atoms, §65).
 */
export function starkPattern(lower: number, upper: number): StarkPattern {
  const key = lower * 1000 + upper;
  if (!known.has(key)) known.set(key, sumComponents(lower, upper));
  return known.get(key)!;
}

function sumComponents(lower: number, upper: number): StarkPattern {
  let [total, central, wing, second] = [0, 0, 0, 0];
  for (let m = 0; m < lower; m++) {
    for (let l1 = 0; l1 < lower - m; l1++) {
      const from = { n: lower, n1: l1, n2: lower - m - 1 - l1, m };
      for (let upperM = Math.max(0, m - 1); upperM <= m + 1; upperM++) {
        for (let u1 = 0; u1 < upper - upperM; u1++) {
          const to = { n: upper, n1: u1, n2: upper - upperM - 1 - u1, m: upperM };
          // Both signs of m count, and a σ component has an x and a y part.
          const strength =
            upperM === m
              ? (m > 0 ? 2 : 1) * parallel(to, from) ** 2
              : 4 * (upperM > m ? across(to, from) : across(from, to)) ** 2;
          const x = Math.abs(upper * (to.n1 - to.n2) - lower * (from.n1 - from.n2));
          total += strength;
          central += x === 0 ? strength : 0;
          wing += strength * x * Math.sqrt(x);
          second += strength * x * x;
        }
      }
    }
  }
  return {
    oscillatorStrength: ((1 / lower ** 2 - 1 / upper ** 2) * total) / (3 * lower ** 2),
    central: central / total,
    wingMoment: wing / total,
    secondMoment: second / total,
  };
}

interface Parabolic {
  n: number;
  n1: number;
  n2: number;
  m: number;
}

/** ⟨a|z|b⟩ in Bohr radii, for states of equal m. */
function parallel(a: Parabolic, b: Parabolic): number {
  const psi = (i: number, k: number) => hypergeometric(i, k, a.m + 1, -argument(a, b));
  const shift =
    (2 * (b.n1 - b.n2) * (a.n ** 2 + b.n ** 2) - (a.n1 - a.n2) * 4 * a.n * b.n) / (a.n + b.n) ** 2;
  const first = psi(a.n1, b.n1);
  const second = psi(a.n2, b.n2);
  const lowered = b.n1 * psi(a.n1, b.n1 - 1) * second - b.n2 * first * psi(a.n2, b.n2 - 1);
  return prefactor(a, b) * (shift * first * second - 2 * lowered);
}

/** ⟨a|x|b⟩ in Bohr radii, where a has the greater m. */
function across(a: Parabolic, b: Parabolic): number {
  const psi = (i: number, k: number) => hypergeometric(i, k, a.m, -argument(a, b));
  const raised = ((a.n - b.n) / (a.n + b.n)) ** 2 * psi(a.n1 + 1, b.n1) * psi(a.n2 + 1, b.n2);
  return prefactor(a, b) * (psi(a.n1, b.n1) * psi(a.n2, b.n2) - raised);
}

function argument(a: Parabolic, b: Parabolic): number {
  return (4 * a.n * b.n) / (a.n - b.n) ** 2;
}

/** `b` has the lesser m, if they differ. */
function prefactor(a: Parabolic, b: Parabolic): number {
  const norm = rising(a.n1, a.m) * rising(a.n2, a.m) * rising(b.n1, b.m) * rising(b.n2, b.m);
  const powers = argument(a, b) ** (b.m + 2) * ((a.n - b.n) / (a.n + b.n)) ** (a.n + b.n);
  return (Math.sqrt(norm) * powers) / (4 * rising(0, b.m) ** 2);
}

/** (n + m)! / n! */
function rising(n: number, m: number): number {
  let product = 1;
  for (let i = 1; i <= m; i++) product *= n + i;
  return product;
}

/** The polynomial F(−i, −k; c; z). */
function hypergeometric(i: number, k: number, c: number, z: number): number {
  let sum = 1;
  for (let r = 0, term = 1; r < i && r < k; r++) {
    term *= ((i - r) * (k - r) * z) / ((c + r) * (r + 1));
    sum += term;
  }
  return sum;
}
