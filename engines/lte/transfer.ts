import { GAUSS } from "./frequencies.js";

const [MU0, MU1, MU2] = GAUSS.nodes;
const [W0, W1, W2] = GAUSS.weights;
const [Q0, Q1, Q2] = [W0 * MU0 * MU0, W1 * MU1 * MU1, W2 * MU2 * MU2];

/** What radiation of one frequency meets, by depth. Opacities are per unit of the depth scale. */
export interface Slab {
  absorption: Float64Array;
  extinction: Float64Array;
  planck: Float64Array;
}

export function emptySlab(depths: number): Slab {
  const column = () => new Float64Array(depths);
  return { absorption: column(), extinction: column(), planck: column() };
}

/**
 * Plane-parallel transfer at one frequency, with coherent isotropic scattering solved directly: the method of
 * Feautrier (1964, C. R. Acad. Sci. Paris 258, 3189; Mihalas 1978, Stellar Atmospheres, §6-3) on three angles.
 * The differences conserve flux from cell to cell. At the last depth the mean intensity is the Planck function.
 */
export class Transfer {
  /** The moments J and K of the last solution, by depth. */
  readonly j: Float64Array;
  readonly k: Float64Array;
  /** The optical thickness between each depth and the next. */
  readonly gaps: Float64Array;
  /** The width on the depth scale of the cell around each depth. */
  readonly cells: Float64Array;
  /** The Eddington flux H at the first depth is `leaving` − `entering`, the light of the gas above it. */
  leaving = 0;
  entering = 0;
  /** By depth, the inverse of a symmetric 3×3 block (6 numbers) and a partial solution (3). */
  private readonly sweep: Float64Array;

  /** `scale` is any depth scale that rises inwards from zero at the surface. */
  constructor(private readonly scale: Float64Array) {
    const last = scale.length - 1;
    this.j = new Float64Array(last + 1);
    this.k = new Float64Array(last + 1);
    this.gaps = new Float64Array(last);
    this.cells = scale.map((_, d) => (scale[Math.min(d + 1, last)]! - scale[Math.max(d - 1, 0)]!) / 2);
    this.sweep = new Float64Array(9 * last);
  }

  /** Returns the emergent Eddington flux H. */
  solve({ absorption, extinction, planck }: Slab): number {
    const { scale, gaps, cells, sweep, j, k } = this;
    const last = scale.length - 1;
    const above = absorption[0]! * scale[0]!;
    const [t0, t1, t2] = [Math.exp(-above / MU0), Math.exp(-above / MU1), Math.exp(-above / MU2)];
    // What the layers above add to a depth's equations: a symmetric matrix m and a right-hand side r.
    let [m00, m11, m22, m01, m02, m12] = [W0 * MU0, W1 * MU1, W2 * MU2, 0, 0, 0];
    let r0 = m00 * (1 - t0) * planck[0]!;
    let r1 = m11 * (1 - t1) * planck[0]!;
    let r2 = m22 * (1 - t2) * planck[0]!;
    this.entering = r0 + r1 + r2;
    const enteringAndLeaving = r0 * (1 - t0) + r1 * (1 - t1) + r2 * (1 - t2);
    for (let d = 0; d < last; d++) {
      const gap = ((scale[d + 1]! - scale[d]!) * (extinction[d]! + extinction[d + 1]!)) / 2;
      gaps[d] = gap;
      const coupling = 1 / gap;
      const c0 = Q0 * coupling;
      const c1 = Q1 * coupling;
      const c2 = Q2 * coupling;
      const lost = cells[d]! * extinction[d]!;
      const absorbed = cells[d]! * absorption[d]!;
      const scattered = lost - absorbed;
      m00 += c0 + W0 * (lost - scattered * W0);
      m11 += c1 + W1 * (lost - scattered * W1);
      m22 += c2 + W2 * (lost - scattered * W2);
      m01 -= scattered * W0 * W1;
      m02 -= scattered * W0 * W2;
      m12 -= scattered * W1 * W2;
      const emitted = absorbed * planck[d]!;
      r0 += W0 * emitted;
      r1 += W1 * emitted;
      r2 += W2 * emitted;
      const a00 = m11 * m22 - m12 * m12;
      const a01 = m02 * m12 - m01 * m22;
      const a02 = m01 * m12 - m02 * m11;
      const inverse = 1 / (m00 * a00 + m01 * a01 + m02 * a02);
      const i00 = a00 * inverse;
      const i01 = a01 * inverse;
      const i02 = a02 * inverse;
      const i11 = (m00 * m22 - m02 * m02) * inverse;
      const i12 = (m01 * m02 - m00 * m12) * inverse;
      const i22 = (m00 * m11 - m01 * m01) * inverse;
      const v0 = i00 * r0 + i01 * r1 + i02 * r2;
      const v1 = i01 * r0 + i11 * r1 + i12 * r2;
      const v2 = i02 * r0 + i12 * r1 + i22 * r2;
      const at = 9 * d;
      sweep[at] = i00;
      sweep[at + 1] = i01;
      sweep[at + 2] = i02;
      sweep[at + 3] = i11;
      sweep[at + 4] = i12;
      sweep[at + 5] = i22;
      sweep[at + 6] = v0;
      sweep[at + 7] = v1;
      sweep[at + 8] = v2;
      m00 = c0 - c0 * i00 * c0;
      m11 = c1 - c1 * i11 * c1;
      m22 = c2 - c2 * i22 * c2;
      m01 = -c0 * i01 * c1;
      m02 = -c0 * i02 * c2;
      m12 = -c1 * i12 * c2;
      r0 = c0 * v0;
      r1 = c1 * v1;
      r2 = c2 * v2;
    }
    let u0 = planck[last]!;
    let u1 = u0;
    let u2 = u0;
    j[last] = u0;
    k[last] = u0 / 3;
    for (let d = last - 1; d >= 0; d--) {
      const at = 9 * d;
      const coupling = 1 / gaps[d]!;
      const b0 = Q0 * u0 * coupling;
      const b1 = Q1 * u1 * coupling;
      const b2 = Q2 * u2 * coupling;
      u0 = sweep[at + 6]! + sweep[at]! * b0 + sweep[at + 1]! * b1 + sweep[at + 2]! * b2;
      u1 = sweep[at + 7]! + sweep[at + 1]! * b0 + sweep[at + 3]! * b1 + sweep[at + 4]! * b2;
      u2 = sweep[at + 8]! + sweep[at + 2]! * b0 + sweep[at + 4]! * b1 + sweep[at + 5]! * b2;
      j[d] = W0 * u0 + W1 * u1 + W2 * u2;
      k[d] = Q0 * u0 + Q1 * u1 + Q2 * u2;
    }
    this.leaving = W0 * MU0 * u0 + W1 * MU1 * u1 + W2 * MU2 * u2;
    // Along each ray the gas above dims I⁺ = 2u − I⁻ and adds I⁻.
    return W0 * MU0 * u0 * t0 + W1 * MU1 * u1 * t1 + W2 * MU2 * u2 * t2 + enteringAndLeaving / 2;
  }
}
