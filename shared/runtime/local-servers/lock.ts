import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { errorCode } from "../errors.js";
import { log } from "../log.js";

const STALE_MS = 10_000;
const POLL_MS = 20;

/** Runs `work` while no other process does so for `folder`. The lock of a killed process lapses. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const unlock = await acquire(folder);
  try {
    return await work();
  } finally {
    await unlock();
  }
}

async function acquire(folder: string): Promise<() => Promise<void>> {
  let lost = false;
  const onCompromised = () => {
    lost = true;
    log.warn(`This command was suspended, and another took over its lock on ${folder}.`);
  };
  for (;;) {
    try {
      const options = { lockfilePath: `${folder}/lock`, stale: STALE_MS, update: 1000, onCompromised };
      const unlock = await lock(folder, options);
      return async () => (lost ? undefined : unlock());
    } catch (error) {
      if (errorCode(error) !== "ELOCKED") throw error;
      await sleep(POLL_MS);
    }
  }
}
