import { BOLTZMANN, LIGHT } from "../physics/constants.js";
import type { Gas } from "./gas.js";
import { type Line, lineAbsorption } from "./line.js";

/** Between nodes, in asinh(offset / Doppler width). */
const SPACING = 0.4;
/** Rows of the table for each node, filled by cubic interpolation in the log. */
const ROWS = 6;
/** No theory of a wing holds further than this share of the line's frequency, so wings are faded out there. */
const LONGEST_WING = 0.4;
/** A wing ends where it is this share of the continuum at every depth. */
const NEGLIGIBLE = 1e-4;

/** The part of a line's absorption that falls in a range of frequencies, by offset and depth. */
export class LineTable {
  readonly hz: number;
  private readonly unitHz: number;
  private readonly firstNode: number;
  private readonly reachHz: number;
  private readonly values: Float64Array;

  /** `continuum` is the least continuous extinction in the range, by depth. */
  constructor(
    line: Line,
    gases: Gas[],
    turbulenceCmS: number,
    rangeHz: [number, number],
    continuum: Float64Array,
  ) {
    const dopplers = gases.map(
      (gas) =>
        (line.hz / LIGHT) *
        Math.sqrt((2 * BOLTZMANN * gas.temperatureK) / line.ion.massG + turbulenceCmS ** 2),
    );
    const profiles = gases.map((gas, d) => lineAbsorption(line, gas, dopplers[d]!));
    const longestHz = LONGEST_WING * line.hz;
    const farthestHz = Math.min(longestHz, Math.max(line.hz - rangeHz[0], rangeHz[1] - line.hz));
    this.hz = line.hz;
    this.unitHz = Math.min(...dopplers);
    this.firstNode = Math.floor(this.nodeAt(distanceHz(line, rangeHz)));

    const offsetAt = (node: number) => this.unitHz * Math.sinh(Math.abs(node) * SPACING);
    const logsAt = (node: number) => {
      const offsetHz = offsetAt(node);
      const logs = new Float64Array(gases.length);
      for (let d = 0; d < logs.length; d++)
        logs[d] = Math.log(profiles[d]!(offsetHz) + 1e-12 * continuum[d]!);
      return logs;
    };
    const floor = continuum.map((extinction) => Math.log(NEGLIGIBLE * extinction));
    const nodes = [logsAt(this.firstNode)];
    let last = this.firstNode;
    while (offsetAt(last) < farthestHz && nodes.at(-1)!.some((log, d) => log > floor[d]!))
      nodes.push(logsAt(++last));
    this.reachHz = nodes.length > 1 ? Math.min(longestHz, offsetAt(last)) : 0;
    this.values =
      nodes.length > 1
        ? interpolate([logsAt(this.firstNode - 1), ...nodes, logsAt(last + 1)])
        : new Float64Array(0);
  }

  get isEmpty(): boolean {
    return this.reachHz === 0;
  }

  /** Adds the line's absorption at a frequency in the range to `absorption`, by depth. */
  addTo(absorption: Float64Array, hz: number): void {
    const offsetHz = Math.abs(hz - this.hz);
    if (offsetHz >= this.reachHz) return;
    const { values } = this;
    const depths = absorption.length;
    const position = Math.max(0, this.nodeAt(offsetHz) - this.firstNode) * ROWS;
    const row = Math.min(Math.floor(position), values.length / depths - 2);
    const share = offsetHz / (LONGEST_WING * this.hz);
    const fade = (1 - share * share) ** 2;
    const far = fade * (position - row);
    const near = fade - far;
    for (let d = 0, at = row * depths; d < depths; d++, at++) {
      absorption[d]! += near * values[at]! + far * values[at + depths]!;
    }
  }

  private nodeAt(offsetHz: number): number {
    return Math.asinh(offsetHz / this.unitHz) / SPACING;
  }
}

function distanceHz(line: Line, [lowHz, highHz]: [number, number]): number {
  return Math.max(0, lowHz - line.hz, line.hz - highHz);
}

/** Whether a line's wings can reach into a range at all. */
export function mayReach(line: Line, rangeHz: [number, number]): boolean {
  return distanceHz(line, rangeHz) < LONGEST_WING * line.hz;
}

/** Catmull–Rom rows from the second node to the last but one. */
function interpolate(nodes: Float64Array[]): Float64Array {
  const depths = nodes[0]!.length;
  const intervals = nodes.length - 3;
  const values = new Float64Array((intervals * ROWS + 1) * depths);
  for (let row = 0; row <= intervals * ROWS; row++) {
    const i = Math.min(Math.floor(row / ROWS), intervals - 1);
    const t = row / ROWS - i;
    const before = nodes[i]!;
    const from = nodes[i + 1]!;
    const to = nodes[i + 2]!;
    const after = nodes[i + 3]!;
    for (let d = 0; d < depths; d++) {
      const rise = to[d]! - from[d]!;
      const bend = (1 - t) * (from[d]! - before[d]! - rise) - t * (after[d]! - to[d]! - rise);
      values[row * depths + d] = Math.exp(from[d]! + t * rise + (t * (1 - t) * bend) / 2);
    }
  }
  return values;
}
