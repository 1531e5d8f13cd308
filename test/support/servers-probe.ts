import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { Redis } from "ioredis";
import { MongoClient } from "mongodb";
import { readState, serverProcesses, serversFolder } from "../../shared/runtime/local-servers/state.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { testEnv } from "./servers.js";

export const stateOf = (home) => readState(serversFolder(home));
export const processesOf = (home) => serverProcesses(stateOf(home));

export async function until(condition) {
  while (!(await condition())) await sleep(20);
}

export async function withMongo(url, use) {
  const client = new MongoClient(url);
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

export async function ping(url) {
  const redis = new Redis(url, { enableReadyCheck: false, retryStrategy: () => null });
  redis.on("error", () => {});
  try {
    return await redis.ping();
  } finally {
    redis.disconnect();
  }
}

export const saveStar = ({ mongoUrl }) =>
  withMongo(mongoUrl, (client) =>
    client
      .db("stargrid")
      .collection("stars")
      .insertOne({ teff: 30000 }, { writeConcern: { j: true } }),
  );

export const countStars = (url) =>
  withMongo(url, (client) => client.db("stargrid").collection("stars").countDocuments());

/** `stargrid db` in its own process group, as a shell would start it. `url` resolves once it is up. */
export function startDb(home, overrides = {}) {
  const local = { STARGRID_HOME: home, STARGRID_MONGO_URL: "", STARGRID_REDIS_URL: "" };
  const env = testEnv({ ...local, STARGRID_PROJECT: "stargrid", ...overrides });
  const child = execa(process.execPath, [packagePath("bin/stargrid.js"), "db"], {
    env,
    detached: true,
    reject: false,
  });
  const url = new Promise<string>((resolve) => {
    child.stdout.once("data", (data) => resolve(String(data).trim()));
    child.once("close", () => resolve(""));
  });
  return { child, url };
}
