import { median, timedMs } from "../rig.js";

const ROUNDS = 3;
const ENOUGH_MS = 1000;

/** Wall times by name, in the order of their taking. */
export class Stopwatch {
  readonly timesMs = new Map<string, number>();

  /** For what changes the grid. */
  async once<T>(name: string, work: () => Promise<T>): Promise<T> {
    const began = performance.now();
    const result = await work();
    this.timesMs.set(name, performance.now() - began);
    return result;
  }

  /** The median of three rounds; or one round, if that took a second. `prepare` is not timed. */
  async repeat(name: string, work: () => Promise<unknown>, prepare?: () => Promise<unknown>): Promise<void> {
    const times: number[] = [];
    do {
      await prepare?.();
      times.push(await timedMs(work));
    } while (times.length < ROUNDS && times[0]! < ENOUGH_MS);
    this.timesMs.set(name, median(times));
  }

  /** So that a new command or route cannot go untimed. */
  requireAll(names: string[]): void {
    const timed = new Set([...this.timesMs.keys()].map((name) => name.split(/[ ?]/, 2).join(" ")));
    const missing = names.filter((name) => !timed.has(name));
    if (missing.length > 0) throw new Error(`Not timed: ${missing.join(", ")}`);
  }
}
