import { Matrix, solve } from "ml-matrix";
import { emptySlab, type Slab, Transfer } from "./transfer.js";

/** Above this Rosseland depth, heating must equal cooling. Below it that says little, and the flux is held instead. */
const DIVISION_TAU = 0.3;
/** Of ln T in one iteration. */
export const LARGEST_CHANGE = 0.15;

/**
 * One Newton step towards radiative equilibrium on a fixed Rosseland scale. Each frequency's moment equation, closed
 * by variable Eddington factors (Auer & Mihalas 1970, MNRAS 149, 65), is linearised in ln T and eliminated in turn,
 * which leaves one equation for each depth (Rybicki 1971, JQSRT 11, 589).
 */
export class RadiativeBalance {
  /** The Eddington flux H over all frequencies added: at the first depth, then between each depth and the last. */
  readonly flux: Float64Array;
  private readonly transfer: Transfer;
  private readonly depths: number;
  private readonly division: number;
  private readonly heating: Float64Array;
  private readonly jacobian: Float64Array;
  /** Of the frequency in hand: its flux, ∂/∂ln T of its slab, and ∂K(row)/∂ln T(column). */
  private readonly h: Float64Array;
  private readonly slopes: Slab;
  private readonly response: Float64Array;
  private readonly carries: Float64Array;

  constructor(tau: Float64Array) {
    const depths = tau.length;
    this.depths = depths;
    this.transfer = new Transfer(tau);
    this.division = tau.findIndex((depth) => depth > DIVISION_TAU);
    this.flux = new Float64Array(depths);
    this.heating = new Float64Array(depths);
    this.jacobian = new Float64Array(depths * depths);
    this.h = new Float64Array(depths);
    this.slopes = emptySlab(depths);
    this.response = new Float64Array(depths * depths);
    this.carries = new Float64Array(depths);
  }

  /**
   * Adds a frequency, and returns its flux by depth until the next is added. `warmer` is the slab at temperatures
   * higher by `nudge` in ln T.
   */
  add(weight: number, slab: Slab, warmer: Slab, nudge: number): Float64Array {
    const { depths, transfer, h, slopes } = this;
    transfer.solve(slab);
    const { j, k, gaps } = transfer;
    for (let d = 0; d < depths; d++) {
      h[d] = d === 0 ? transfer.leaving - transfer.entering : (k[d]! - k[d - 1]!) / gaps[d - 1]!;
      this.flux[d]! += weight * h[d]!;
      this.heating[d]! += weight * slab.absorption[d]! * (j[d]! - slab.planck[d]!);
      slopes.absorption[d] = (warmer.absorption[d]! - slab.absorption[d]!) / nudge;
      slopes.extinction[d] = (warmer.extinction[d]! - slab.extinction[d]!) / nudge;
      slopes.planck[d] = (warmer.planck[d]! - slab.planck[d]!) / nudge;
    }
    this.findResponse(slab);
    this.addToJacobian(weight, slab);
    return h;
  }

  /**
   * The change of ln T at each depth that would bring the flux to `target`. Thin layers of helium can be thermally
   * unstable, where Newton's step leads the wrong way or far off. So the upper layers are given inertia, as if they
   * heated and cooled in time (pseudo-transient continuation: Kelley & Keyes 1998, SIAM J. Numer. Anal. 35, 508).
   */
  correction(target: number): Float64Array {
    for (let inertia = 0; ; inertia = Math.max(1e-4, 4 * inertia)) {
      const change = this.newtonStep(target, inertia);
      if (inertia > 1 || change.subarray(0, this.division).every((x) => Math.abs(x) < 2 * LARGEST_CHANGE))
        return change;
    }
  }

  private newtonStep(target: number, inertia: number): Float64Array {
    const { depths, division, jacobian, heating } = this;
    const matrix = new Matrix(depths, depths);
    const misfit = new Matrix(depths, 1);
    for (let d = 0; d < depths; d++) {
      const row = jacobian.subarray(d * depths, (d + 1) * depths);
      const size = Math.abs(row[d]!);
      for (let c = 0; c < depths; c++) matrix.set(d, c, row[c]! / size);
      if (d < division) matrix.set(d, d, -1 - inertia - Math.abs(heating[d]!) / (LARGEST_CHANGE * size));
      misfit.set(d, 0, (d < division ? -heating[d]! : target - this.flux[d]!) / size);
    }
    return Float64Array.from(solve(matrix, misfit).getColumn(0));
  }

  /** −∂H/∂(extinction) at either end of the gap above depth `d`. */
  private blocking({ extinction }: Slab, d: number): number {
    return d === 0 ? 0 : this.h[d]! / (extinction[d - 1]! + extinction[d]!);
  }

  /** ∂/∂ln T of the net heating at a depth, at fixed J. */
  private localHeating({ absorption, planck }: Slab, d: number): number {
    const { slopes } = this;
    return slopes.absorption[d]! * (this.transfer.j[d]! - planck[d]!) - absorption[d]! * slopes.planck[d]!;
  }

  /** Solves the linearised H(below) − H(above) = cell × absorption × (J − B), which is tridiagonal in δK. */
  private findResponse(slab: Slab): void {
    const { depths, response, carries, slopes } = this;
    const { j, k, gaps, cells, leaving, entering } = this.transfer;
    const last = depths - 1;
    response.fill(0);
    let fromAbove = leaving / k[0]!;
    for (let d = 0; d < last; d++) {
      const row = d * depths;
      const loss = fromAbove + (cells[d]! * slab.absorption[d]! * j[d]!) / k[d]!;
      const pivot = 1 / (loss + 1 / gaps[d]!);
      carries[d] = pivot / gaps[d]!;
      fromAbove = loss * carries[d]!;
      const upper = this.blocking(slab, d);
      const lower = this.blocking(slab, d + 1);
      const own = (upper - lower) * slopes.extinction[d]! - cells[d]! * this.localHeating(slab, d);
      if (d === 0) {
        response[0] = (pivot * entering * slopes.planck[0]!) / slab.planck[0]!;
      } else {
        const passed = pivot / gaps[d - 1]!;
        for (let c = 0; c <= d; c++) response[row + c] = passed * response[row - depths + c]!;
        response[row + d - 1]! += pivot * upper * slopes.extinction[d - 1]!;
      }
      response[row + d]! += pivot * own;
      response[row + d + 1] = -pivot * lower * slopes.extinction[d + 1]!;
    }
    response[last * depths + last] = slopes.planck[last]! / 3;
    for (let d = last - 1; d >= 0; d--) {
      const carry = carries[d]!;
      for (let at = d * depths, end = at + depths; at < end; at++)
        response[at]! += carry * response[at + depths]!;
    }
  }

  private addToJacobian(weight: number, slab: Slab): void {
    const { depths, division, jacobian, response, slopes } = this;
    const { j, k, gaps } = this.transfer;
    for (let d = 0; d < division; d++) {
      const perK = (weight * slab.absorption[d]! * j[d]!) / k[d]!;
      for (let at = d * depths, end = at + depths; at < end; at++) jacobian[at]! += perK * response[at]!;
      jacobian[d * depths + d]! += weight * this.localHeating(slab, d);
    }
    for (let d = division; d < depths; d++) {
      const perK = weight / gaps[d - 1]!;
      for (let at = d * depths, end = at + depths; at < end; at++) {
        jacobian[at]! += perK * (response[at]! - response[at - depths]!);
      }
      const blocked = weight * this.blocking(slab, d);
      jacobian[d * depths + d - 1]! -= blocked * slopes.extinction[d - 1]!;
      jacobian[d * depths + d]! -= blocked * slopes.extinction[d]!;
    }
  }
}
