import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, OperationalError } from "../errors.js";
import { log } from "../log.js";
import { identify, isAlive } from "../processes.js";
import { findBinaries } from "./binaries.js";
import { trimLogs } from "./logs.js";
import { mongoUrls } from "./mongo.js";
import { changePair, leavePair, startMissing } from "./pair.js";
import { redisUrl } from "./redis.js";
import { startWithRoom } from "./reserve.js";
import { serverProcesses, serversFolder } from "./state.js";
import { startSweeper } from "./sweeper.js";

export interface LocalServers {
  mongoUrl: string;
  redisUrl: string;
  readOnlyMongoUrl: string;
  /** Ends this use of the servers. For their last user, it returns once both have stopped. */
  release(): Promise<void>;
}

/**
 * Starts the MongoDB and Redis of `home`, or joins them if they run, and keeps them up until released:
 * every `checkMs`, a server that has died is started again.
 */
export async function holdLocalServers(home: string, checkMs = 3000): Promise<LocalServers> {
  const self = identify(process.pid);
  if (!self) throw new OperationalError("The local servers need Linux or macOS. On Windows, use WSL.");
  const folder = privateFolder(home);
  const binaries = await findBinaries();
  const id = randomUUID();
  const sweeper = startSweeper(folder);
  const join = async () => {
    const joined = await changePair(folder, async (state) => {
      await startMissing(folder, state, binaries);
      if (!state.holders.some((holder) => holder.id === id)) state.holders.push({ ...self, id });
    });
    sweeper.tell(serverProcesses(joined));
    return joined;
  };
  let state = await startWithRoom(home, join).catch(async (error) => {
    await sweeper.dismiss();
    throw error;
  });

  const done = new AbortController();
  const checking = repeat(checkMs, done.signal, async () => {
    await trimLogs(folder);
    if (serverProcesses(state).every(isAlive)) return;
    log.warn(`A local server has died, and is being started again. The logs are in ${folder}.`);
    state = await join();
  });

  let released: Promise<void> | undefined;
  const release = async () => {
    done.abort();
    await checking;
    await leavePair(folder, serverProcesses(state), id);
    await sweeper.dismiss();
  };
  return {
    ...mongoUrls(state.mongo),
    redisUrl: redisUrl(state.redis),
    release: () => (released ??= release()),
  };
}

/** Never keeps the process alive, and waits twice as long after each failure. */
async function repeat(everyMs: number, signal: AbortSignal, check: () => Promise<void>): Promise<void> {
  let waitMs = everyMs;
  while (await sleep(waitMs, true, { signal, ref: false }).catch(() => false)) {
    try {
      await check();
      waitMs = everyMs;
    } catch (error) {
      log.warn(`Local servers: ${messageOf(error)}`);
      waitMs = Math.min(2 * waitMs, 32 * everyMs);
    }
  }
}

function privateFolder(home: string): string {
  const folder = serversFolder(home);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (statSync(folder).uid !== process.getuid?.()) throw new Error("it belongs to another user");
    chmodSync(folder, 0o700);
  } catch (error) {
    throw new OperationalError(
      `Cannot keep data in ${folder} (${messageOf(error)}). Set STARGRID_HOME to a folder of your own that has room.`,
      { cause: error },
    );
  }
  return folder;
}
