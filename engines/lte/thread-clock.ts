import { existsSync, readFileSync, realpathSync } from "node:fs";

const OWN_CLOCK = "/proc/thread-self/schedstat";

/** Where any thread can read the CPU time of the calling one. Node 20 has no such clock, but Linux has. */
export function ownClockPath(): string | undefined {
  return existsSync(OWN_CLOCK) ? realpathSync.native(OWN_CLOCK) : undefined;
}

/** Seconds on a CPU since the thread began. */
export function readClock(path: string): number {
  return Number.parseInt(readFileSync(path, "latin1"), 10) / 1e9;
}
