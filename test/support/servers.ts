import { randomBytes } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { holdLocalServers } from "../../shared/runtime/local-servers/hold.js";
import { readState, type ServerName, serversFolder } from "../../shared/runtime/local-servers/state.js";
import { end } from "../../shared/runtime/processes.js";

const DAY_MS = 86_400_000;

/** A new empty folder, removed when the test run ends. */
export function tempFolder(name = "folder"): string {
  return mkdtempSync(join(process.env.STARGRID_TEST_ROOT as string, `${name}-`));
}

/** A whole environment, for `readSettings` or a child: the run's servers, with a new project, home and scratch. */
export function testEnv(overrides: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return {
    ...process.env,
    STARGRID_PROJECT: `${process.env.STARGRID_TEST_PREFIX}${randomBytes(6).toString("hex")}`,
    STARGRID_HOME: tempFolder("home"),
    STARGRID_SCRATCH: tempFolder("scratch"),
    ...overrides,
  };
}

/** Servers that a test may harm, with an `env` that points at them. Call `release` when done. */
export async function privatePair() {
  const home = tempFolder("pair");
  // A killed server stays dead until the test restarts it.
  const servers = await holdLocalServers(home, DAY_MS);
  const processOf = (name: ServerName) => {
    const known = readState(serversFolder(home))[name].process;
    if (!known) throw new Error(`${name} is not running`);
    return known;
  };
  const signal = (name: ServerName, kind: NodeJS.Signals) => void process.kill(processOf(name).pid, kind);
  return {
    ...servers,
    home,
    env: testEnv({ STARGRID_MONGO_URL: servers.mongoUrl, STARGRID_REDIS_URL: servers.redisUrl }),
    pid: (name: ServerName) => processOf(name).pid,
    freeze: (name: ServerName) => signal(name, "SIGSTOP"),
    thaw: (name: ServerName) => signal(name, "SIGCONT"),
    /** kill -9; resolves once the process has gone. */
    async kill(name: ServerName) {
      signal(name, "SIGKILL");
      await end(processOf(name), 0);
    },
    /** Starts whichever server is dead, at the same URL. MongoDB keeps its data; Redis comes back empty. */
    async restart() {
      await (await holdLocalServers(home)).release();
    },
  };
}
