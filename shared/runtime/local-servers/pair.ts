import { hostname } from "node:os";
import { errorCode, InputError } from "../errors.js";
import { end, isAlive, type KnownProcess } from "../processes.js";
import type { Binaries } from "./binaries.js";
import { launch } from "./launch.js";
import { withLock } from "./lock.js";
import { createUsers, mongoLauncher } from "./mongo.js";
import { redisLauncher } from "./redis.js";
import {
  readState,
  SERVER_NAMES,
  type ServerName,
  type State,
  serverProcesses,
  statePath,
  writeState,
} from "./state.js";

const LAUNCHERS = { mongo: mongoLauncher, redis: redisLauncher };

/**
 * The one way to change the pair. Under the folder's lock it forgets dead holders, applies `change`, and
 * stops the servers if nobody holds them. Each step is written down first, so the next command can finish it.
 */
export function changePair(folder: string, change: (state: State) => Promise<void> | void): Promise<State> {
  return withLock(folder, async () => {
    const state = readState(folder);
    refuseOtherHost(folder, state);
    state.host = hostname();
    state.holders = state.holders.filter(isAlive);
    try {
      await change(state);
    } finally {
      if (state.holders.length === 0) await forBoth((name) => stop(folder, state, name));
    }
    writeState(folder, state);
    return state;
  });
}

/** Gives up one hold. Any of `servers` that is no longer on record (the folder was deleted) is killed. */
export async function leavePair(folder: string, servers: KnownProcess[], holderId?: string): Promise<void> {
  const recorded = await changePair(folder, (state) => {
    state.holders = state.holders.filter(({ id }) => id !== holderId);
  }).then(serverProcesses, (error) => {
    if (errorCode(error) !== "ENOENT") throw error;
    return [];
  });
  const orphans = servers.filter((server) => !recorded.some(({ pid }) => pid === server.pid));
  await Promise.all(orphans.map((server) => end(server, 0)));
}

/** Leaves a healthy server as it is, whoever started it, and replaces any other. */
export function startMissing(folder: string, state: State, binaries: Binaries): Promise<void> {
  return forBoth(async (name) => {
    const server = state[name];
    if (server.ready && server.process && isAlive(server.process)) return;
    await stop(folder, state, name);
    await launch(folder, state, name, binaries[name], LAUNCHERS[name]);
    if (name === "mongo" && !state.mongo.has_users) {
      await createUsers(folder, state.mongo);
      state.mongo.has_users = true;
    }
    server.ready = true;
  });
}

async function stop(folder: string, state: State, name: ServerName): Promise<void> {
  const server = state[name];
  server.ready = false;
  if (!server.process) return;
  try {
    writeState(folder, state);
  } finally {
    await end(server.process, LAUNCHERS[name].patienceMs);
  }
  server.process = undefined;
  writeState(folder, state);
}

/** Both steps end before a failure is reported, so that none outlives the lock. */
async function forBoth(step: (name: ServerName) => Promise<void>): Promise<void> {
  for (const outcome of await Promise.allSettled(SERVER_NAMES.map(step))) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}

function refuseOtherHost(folder: string, state: State): void {
  if (state.host === hostname() || serverProcesses(state).length === 0) return;
  throw new InputError(
    `The local servers in ${folder} are in use on the host ${state.host}, and this is ${hostname()}. ` +
      "Run this command there; or set STARGRID_MONGO_URL and STARGRID_REDIS_URL to servers that both hosts reach; " +
      "or give this host its own STARGRID_HOME. " +
      `If ${state.host} has crashed or is gone, delete ${statePath(folder)}: the results are kept.`,
  );
}
