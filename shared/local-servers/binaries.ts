import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import which from "which";
import { Fault } from "../errors.js";
import { log } from "../log.js";
import { withLock } from "./lock.js";
import type { ServerName } from "./state.js";

export type Binaries = Record<ServerName, string>;

const CONDA_ARGUMENTS = ["--override-channels", "-c", "conda-forge", "mongodb=8.0", "redis-server"];

const HOW_TO_INSTALL = `Install micromamba, mamba or conda and run this command again, or put both servers on PATH yourself:
  conda create -y -p ~/stargrid-servers ${CONDA_ARGUMENTS.join(" ")}
  export PATH=~/stargrid-servers/bin:$PATH
To use servers that already run, set STARGRID_MONGO_URL and STARGRID_REDIS_URL.`;

/** Each server comes from PATH or else from the user's cache, which is filled on first need. */
export async function findBinaries(env: NodeJS.ProcessEnv = process.env): Promise<Binaries> {
  const find = (program: string) => {
    const path = which.sync(program, { path: env.PATH, nothrow: true });
    return path ? resolve(path) : undefined;
  };
  const [mongo, redis] = [find("mongod"), find("redis-server")];
  if (mongo && redis) return { mongo, redis };

  const cache = resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "stargrid");
  const prefix = join(cache, "servers");
  const complete = join(prefix, "complete");
  if (!existsSync(complete)) {
    // A shell set up for conda often has a function of that name, and the program only in a variable.
    const conda = ["micromamba", "mamba", "conda", env.MAMBA_EXE, env.CONDA_EXE]
      .map((name) => name && find(name))
      .find(Boolean);
    if (!conda) {
      const missing = [!mongo && "mongod", !redis && "redis-server"].filter(Boolean).join(" and ");
      throw new Fault(`stargrid needs ${missing}, which PATH does not have. ${HOW_TO_INSTALL}`);
    }
    await mkdir(cache, { recursive: true, mode: 0o700 });
    await withLock(cache, async () => {
      if (existsSync(complete)) return;
      await installFromCondaForge(conda, prefix, env);
      await writeFile(complete, "");
    });
  }
  return { mongo: mongo ?? join(prefix, "bin/mongod"), redis: redis ?? join(prefix, "bin/redis-server") };
}

async function installFromCondaForge(conda: string, prefix: string, env: NodeJS.ProcessEnv): Promise<void> {
  log.info(`Installing MongoDB and Redis from conda-forge in ${prefix} (once, about 120 MB).`);
  await rm(prefix, { recursive: true, force: true });
  const { execa } = await import("execa");
  const args = ["create", "-y", "-q", "-p", prefix, ...CONDA_ARGUMENTS];
  const run = await execa(conda, args, { env, extendEnv: false, stdin: "ignore", all: true, reject: false });
  if (run.failed) {
    const said = run.all?.split("\n").slice(-15).join("\n") || run.shortMessage;
    throw new Fault(`${conda} could not install MongoDB and Redis:\n${said}\n${HOW_TO_INSTALL}`);
  }
}
