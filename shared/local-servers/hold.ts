import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync } from "node:fs";
import { Fault, messageOf } from "../errors.js";
import { log } from "../log.js";
import { packagePath } from "../package-root.js";
import { findBinaries } from "./binaries.js";
import { trimLogs } from "./logs.js";
import { mongoUrls } from "./mongo.js";
import { changePair, startMissing } from "./pair.js";
import { identify } from "./processes.js";
import { redisUrl } from "./redis.js";
import { serversFolder } from "./state.js";

export interface LocalServers {
  mongoUrl: string;
  redisUrl: string;
  readOnlyMongoUrl: string;
  /** Lets go. For the last holder, it returns once both servers have ended. */
  release(): Promise<void>;
}

const TRIM_EVERY_MS = 60_000;

/** Starts the MongoDB and Redis of `home`, or joins them if they run, and keeps them up until released. */
export async function holdLocalServers(home: string): Promise<LocalServers> {
  const self = identify(process.pid);
  if (!self) throw new Fault("The local servers need Linux or macOS. On Windows, use WSL.");
  const folder = privateFolder(home);
  const binaries = await findBinaries();
  const id = randomUUID();
  const sweeper = sweepAfterExit(folder);
  const state = await changePair(folder, async (state) => {
    await startMissing(folder, state, binaries);
    state.holders.push({ ...self, id });
  }).catch((error) => {
    sweeper.kill();
    throw error;
  });
  const trimmer = setInterval(() => {
    trimLogs(folder).catch((error) => log.debug(`The servers' logs were not trimmed: ${messageOf(error)}`));
  }, TRIM_EVERY_MS).unref();

  let released: Promise<void> | undefined;
  const release = async () => {
    clearInterval(trimmer);
    await changePair(folder, (state) => {
      state.holders = state.holders.filter((holder) => holder.id !== id);
    });
    sweeper.kill();
  };
  return {
    ...mongoUrls(state.mongo),
    redisUrl: redisUrl(state.redis),
    release: () => (released ??= release()),
  };
}

function privateFolder(home: string): string {
  const folder = serversFolder(home);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
  } catch (error) {
    throw new Fault(
      `Cannot keep data in ${folder} (${messageOf(error)}). Set STARGRID_HOME to a folder of your own.`,
    );
  }
  return folder;
}

/** A shell waits on a pipe that closes when this process ends, in whatever way, and then runs the sweep. */
function sweepAfterExit(folder: string): ChildProcess {
  const sweep = [process.execPath, packagePath("dist/shared/local-servers/sweep.js"), folder];
  const shell = spawn("/bin/sh", ["-c", 'read -r _; exec "$@"', "stargrid-sweeper", ...sweep], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.unref();
  return shell;
}
