import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, jest } from "@jest/globals";
import { invariants } from "../../grids/doctor/invariants.js";
import { processesIn } from "../../grids/doctor/machine.js";
import { ApiClient } from "../../shared/api/client.js";
import { STAGES } from "../../shared/domain/stages.js";
import { log } from "../../shared/runtime/log.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { runRemoteWorker } from "../../workers/http-broker.js";
import { newServer, remoteEnv, TOKENS } from "../support/api.js";
import { afterTest, newProject } from "../support/project.js";
import { privatePair } from "../support/servers.js";
import { until as untilWithin } from "../support/until.js";

jest.setTimeout(1_800_000);
log.silent = !process.env.STARGRID_LOG;

/** Recovery takes several leases, and far longer on a starved machine. */
export const until = (look, timeoutMs = 240_000) => untilWithin(look, timeoutMs);

export const TRANSPORTS = ["direct", "http"];
const SABOTEUR = `--import ${pathToFileURL(packagePath("test", "faults", "saboteur.js"))}`;

/** A cold start takes exactly three runs, whatever the neighbours. */
export function gridOf(name, teff, logg = 5.2) {
  return { name, axes: { teff, logg }, model: { start: "cold" }, spectrum: { range: [4000, 4010] } };
}

/** A project whose workers use one transport. With `ownServers`, its `pair` of servers may be harmed. */
export async function newRig({ transport = "direct", rules, env = {}, ownServers = false } = {}) {
  const pair = ownServers ? await privatePair() : undefined;
  if (pair) afterTest(() => pair.release());
  const urls = pair && { STARGRID_MONGO_URL: pair.mongoUrl, STARGRID_REDIS_URL: pair.redisUrl };
  const project = await newProject({ rules, env: { STARGRID_LEASE_S: "3", ...urls, ...env } });
  const { store } = project;
  const server = transport === "http" ? await newServer(project) : undefined;
  // A test that fails must not leave its servers frozen.
  if (pair) afterTest(() => ["mongo", "redis"].map((name) => tryTo(() => pair.thaw(name))));

  /** The built command under the saboteur. `struck()` names the steps at which it has struck. */
  function sabotaged(args, order = {}, extraEnv = {}) {
    const childEnv = { NODE_OPTIONS: SABOTEUR, SABOTAGE: JSON.stringify(order), ...extraEnv };
    const child = project.cli(args, childEnv, { ipc: true });
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    return Object.assign(child, {
      said: () => stderr,
      struck: () => [...stderr.matchAll(/struck \(\w+\) after: (.*)\n/g)].map(([, name]) => name),
      acts: () => [...stderr.matchAll(/struck \((\w+)\)/g)].map(([, act]) => act),
      untilStruck: () => until(() => stderr.includes("struck (")),
      order: (next) => child.connected && child.send(next, () => {}),
    });
  }

  /** A worker as a process. `url` replaces that of the server, or of MongoDB. */
  function workerProcess({ order, args = [], url, env: extraEnv } = {}) {
    const route = server ? ["--server", url ?? server.url] : [];
    const routeEnv = server
      ? { ...remoteEnv(TOKENS.worker), STARGRID_HOME: store.settings.home }
      : url && { STARGRID_MONGO_URL: url };
    return sabotaged(["work", "--slots", "2", ...route, ...args], order, { ...routeEnv, ...extraEnv });
  }

  /** A worker in this process, on the same disk as the others. */
  function startWorker(options = {}) {
    if (!server) return project.startWorker(options);
    const client = new ApiClient(server.url, TOKENS.worker, store.settings.deadlineMs);
    return project.inProcess((signal) =>
      runRemoteWorker(client, store.settings, { slots: 2, ...options }, signal),
    );
  }

  return {
    ...project,
    pair,
    /** What a worker connects to. */
    workerUrl: server?.url ?? project.env.STARGRID_MONGO_URL,
    sabotaged,
    workerProcess,
    startWorker,
    running: (count, program = "tlusty") =>
      until(async () => (await project.standIn.runs(program)).length >= count),
    expectSound: () => expectSound(store),
  };
}

export function tryTo(act) {
  try {
    return act();
  } catch {
    return false;
  }
}

export const isAlive = (pid) => tryTo(() => process.kill(pid, 0));

export const filesIn = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => !entry.isDirectory())
        .map((entry) => join(entry.parentPath, entry.name))
    : [];

/** All that the doctor finds, notes too, and whatever else a project at rest should not have. */
export async function flaws(store) {
  const { home, scratch } = store.settings;
  const found = [];
  for (const stage of STAGES) {
    for (const { _id } of await store.queues[stage].collection.find({ _ch001: 1 }).toArray())
      found.push(`claimed: ${stage} ${_id}`);
    if ((await store.streams.length(stage)) > 0) found.push(`entries in the ${stage} stream`);
  }
  if (found.length > 0) return found;
  for (const check of Object.values(invariants(store)))
    found.push(...(await check()).map(({ problem }) => problem));
  const runFolders = readdirSync(scratch).flatMap(
    (node) => tryTo(() => readdirSync(join(scratch, node))) || [],
  );
  return [
    ...found,
    ...(await processesIn([scratch])).map((pid) => `process ${pid}`),
    ...runFolders.filter((name) => name.startsWith("run-")),
    ...filesIn(join(home, "outbox")),
    ...filesIn(join(home, "cache")).filter((path) => path.includes("partial")),
  ];
}

/** The patrol and a worker must be running, and are given time to clear up. */
async function expectSound(store) {
  let found = ["no look ended"];
  await until(async () => {
    found = await flaws(store).catch((error) => [error.message]);
    return found.length === 0;
  }).catch(() => {});
  expect(found).toEqual([]);
}
