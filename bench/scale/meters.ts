import { setTimeout } from "node:timers/promises";
import type { Store } from "../../shared/db/store.js";
import type { StandIn } from "../../test/support/stand-in.js";
import { cpuSecondsOf } from "../rig.js";
import { networkOf } from "./site.js";

const SAMPLE_MS = 487; // No whole fraction of the programs' times.

/** Returns a function that counts, by network namespace, the programs that are running on average over a time. */
export function programMeter(standIn: StandIn) {
  let live: number[] = [];
  let seen = 0;
  return async (seconds: number): Promise<Map<string, number>> => {
    const sums = new Map<string, number>();
    let samples = 0;
    for (const end = performance.now() + 1000 * seconds; performance.now() < end; samples++) {
      const runs = await standIn.runs();
      const found = [...live, ...runs.slice(seen).map(({ pid }) => pid)].map((pid) => ({
        pid,
        network: networkOf(pid),
      }));
      seen = runs.length;
      live = found.filter(({ network }) => network).map(({ pid }) => pid);
      for (const { network } of found) if (network) sums.set(network, (sums.get(network) ?? 0) + 1);
      await setTimeout(SAMPLE_MS);
    }
    return new Map([...sums].map(([network, sum]) => [network, sum / samples]));
  };
}

/** Totals so far. The load of a period is the difference of two readings. */
export async function readLoad(store: Store, pids: Record<string, number>): Promise<Record<string, number>> {
  const { opcounters, wiredTiger, network } = await store.db.admin().serverStatus();
  return {
    seconds: performance.now() / 1000,
    points: await store.spectra.estimatedDocumentCount(),
    operations: Object.values<number>(opcounters).reduce((sum, count) => sum + Number(count), 0),
    syncs: Number(wiredTiger.log["log sync operations"]),
    bytes: Number(network.bytesIn) + Number(network.bytesOut),
    ...Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, cpuSecondsOf(pid)])),
  };
}
