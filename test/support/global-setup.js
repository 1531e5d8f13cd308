import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tsImport } from "tsx/esm/api";

/** One real pair of servers for the whole run, unless the environment names both. */
export default async function setUp() {
  const { env } = process;
  const root = mkdtempSync(join(tmpdir(), "stargrid-test-"));
  const prefix = `test_${root.slice(-6).toLowerCase()}_`;
  // A test that forgets testEnv() still misses the user's own data.
  Object.assign(env, {
    STARGRID_TEST_ROOT: root,
    STARGRID_TEST_PREFIX: prefix,
    STARGRID_HOME: join(root, "home"),
    STARGRID_SCRATCH: root,
    STARGRID_PROJECT: `${prefix}default`,
  });
  delete env.STARGRID_TOKEN;

  let release = () => dropProjects(prefix);
  if (!env.STARGRID_MONGO_URL || !env.STARGRID_REDIS_URL) {
    const { holdLocalServers } = await tsImport(
      "../../shared/runtime/local-servers/hold.ts",
      import.meta.url,
    );
    const servers = await holdLocalServers(join(root, "pair"));
    env.STARGRID_MONGO_URL = servers.mongoUrl;
    env.STARGRID_REDIS_URL = servers.redisUrl;
    release = servers.release;
  }
  globalThis.tearDownServers = async () => {
    await release();
    rmSync(root, { recursive: true, force: true });
  };
}

/** Servers that outlive the run are left as they were found. */
async function dropProjects(prefix) {
  const [{ MongoClient }, { Redis }] = await Promise.all([import("mongodb"), import("ioredis")]);
  const mongo = new MongoClient(process.env.STARGRID_MONGO_URL);
  const redis = new Redis(process.env.STARGRID_REDIS_URL);
  try {
    const { databases } = await mongo.db().admin().listDatabases({ nameOnly: true });
    for (const { name } of databases) if (name.startsWith(prefix)) await mongo.db(name).dropDatabase();
    for await (const keys of redis.scanStream({ match: `${prefix}*` }))
      if (keys.length) await redis.del(keys);
  } finally {
    redis.disconnect();
    await mongo.close();
  }
}
