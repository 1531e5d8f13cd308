import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryBytes } from "../memory.js";
import type { Launcher } from "./launch.js";
import { newPassword, type State } from "./state.js";

const KEY_FILE = "mongo.key";
const OWNER = "stargrid";
const READER = "reader";

const PARAMETERS = {
  // Otherwise any local user may create the first account.
  enableLocalhostAuthBypass: false,
  diagnosticDataCollectionEnabled: false,
  enableDetailedConnectionHealthMetricLogLines: false,
};

/** An eighth of the memory, so that the programs keep the rest. It fills only as far as the data need. */
function cacheGb(): number {
  return Math.min(Math.max(memoryBytes() / 8 / 2 ** 30, 0.5), 4);
}

export const mongoLauncher: Launcher = {
  readyLine: "Waiting for connections",
  patienceMs: 60_000,
  prepare(folder, { port }) {
    mkdirSync(join(folder, "mongo"), { recursive: true });
    writeFileSync(join(folder, KEY_FILE), newPassword(), { mode: 0o600 });
    return [
      ...["--dbpath", join(folder, "mongo"), "--bind_ip", "127.0.0.1", "--port", String(port)],
      ...["--nounixsocket", "--auth", "--keyFile", join(folder, KEY_FILE)],
      ...["--wiredTigerCacheSizeGB", cacheGb().toFixed(2), "--quiet", "--slowms", "10000"],
      // The usual journal files take 200 MB of disk, and every start reads them through.
      "--wiredTigerEngineConfigString=log=(file_max=10MB)",
      ...Object.entries(PARAMETERS).map(([name, value]) => `--setParameter=${name}=${value}`),
    ];
  },
};

export function mongoUrls({ port, password, reader_password }: State["mongo"]) {
  const url = (user: string, secret: string) =>
    `mongodb://${user}:${secret}@127.0.0.1:${port}/?authSource=admin`;
  return { mongoUrl: url(OWNER, password), readOnlyMongoUrl: url(READER, reader_password) };
}

/** Signs in with the key file, as a cluster member would, so the server never runs without authentication. */
export async function createUsers(folder: string, mongo: State["mongo"]): Promise<void> {
  const { MongoClient } = await import("mongodb");
  const client = new MongoClient(`mongodb://127.0.0.1:${mongo.port}`, {
    auth: { username: "__system", password: readFileSync(join(folder, KEY_FILE), "utf8") },
    authSource: "local",
    socketTimeoutMS: 60_000,
  });
  try {
    const admin = client.db("admin");
    for (const [user, pwd, role] of [
      [OWNER, mongo.password, "root"],
      [READER, mongo.reader_password, "readAnyDatabase"],
    ]) {
      const { users } = await admin.command({ usersInfo: user });
      const verb = users.length > 0 ? "updateUser" : "createUser";
      await admin.command({ [verb]: user, pwd, roles: [role], writeConcern: { j: true } });
    }
  } finally {
    await client.close();
  }
}
