import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import which from "which";
import { OperationalError } from "../errors.js";
import { log } from "../log.js";
import { MINIMUM_MONGODB, MINIMUM_REDIS } from "../server-versions.js";
import { childEnv } from "./child-env.js";
import { withLock } from "./lock.js";
import type { ServerName } from "./state.js";

export type Binaries = Record<ServerName, string>;

const CONDA_ARGUMENTS = ["--override-channels", "-c", "conda-forge", "mongodb=8.0", "redis-server"];

const WAYS_OUT = `stargrid needs MongoDB ${MINIMUM_MONGODB} and Redis ${MINIMUM_REDIS}, or later versions. Any one of these will do:
- Install micromamba, mamba or conda, and run this command again.
- Put both servers on PATH:
    conda create -y -p ~/stargrid-servers ${CONDA_ARGUMENTS.join(" ")}
    export PATH=~/stargrid-servers/bin:$PATH
- Install them yourself. Redis is in every system's packages, and MongoDB is at mongodb.com:
    sudo apt-get install redis-server    # Debian, Ubuntu
    brew install redis                   # macOS
- Set STARGRID_MONGO_URL and STARGRID_REDIS_URL to servers that already run.`;

/** Each server comes from PATH or else from the user's cache, which is filled on first need. */
export async function findBinaries(env: NodeJS.ProcessEnv = process.env): Promise<Binaries> {
  const find = (program: string | undefined) => {
    const path = program && which.sync(program, { path: env.PATH, nothrow: true });
    return path ? resolve(path) : undefined;
  };
  const [mongo, redis] = [find("mongod"), find("redis-server")];
  if (mongo && redis) return { mongo, redis };

  const cache = resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "stargrid");
  const prefix = join(cache, "servers");
  const complete = `${prefix}/complete`;
  const fromConda = { mongo: mongo ?? `${prefix}/bin/mongod`, redis: redis ?? `${prefix}/bin/redis-server` };
  if (existsSync(complete)) return fromConda;

  // A shell set up for conda often has a function of that name, and the program only in a variable.
  const conda = ["micromamba", "mamba", "conda", env.MAMBA_EXE, env.CONDA_EXE].map(find).find(Boolean);
  if (!conda) {
    const missing = [!mongo && "mongod", !redis && "redis-server"].filter(Boolean).join(" and no ");
    throw new OperationalError(`PATH has no ${missing}. ${WAYS_OUT}`);
  }
  log.info(`Installing MongoDB and Redis from conda-forge in ${cache}. This is needed only once.`);
  await mkdir(cache, { recursive: true, mode: 0o700 });
  await withLock(cache, async () => {
    if (existsSync(complete)) return;
    await rm(prefix, { recursive: true, force: true });
    await runInstaller(conda, ["create", "-y", "-q", "-p", prefix, ...CONDA_ARGUMENTS], env);
    // Written last, so that an interrupted install is done again.
    await writeFile(complete, "");
  });
  return fromConda;
}

async function runInstaller(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const { execa } = await import("execa");
  const options = {
    cwd: "/",
    env: childEnv(env),
    extendEnv: false,
    stdin: "ignore",
    all: true,
    reject: false,
  } as const;
  const run = await execa(program, args, options);
  if (!run.failed) return;
  const said = [run.shortMessage, ...(run.all?.split("\n").slice(-15) ?? [])].join("\n");
  throw new OperationalError(`The servers could not be installed. ${said}\n${WAYS_OUT}`);
}
