import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "./errors.js";

export interface Settings {
  /** The user's TLUSTY installation. */
  tlusty: string | undefined;
  /** Local data and caches. */
  home: string;
  /** Where the programs run. */
  scratch: string;
  mongoUrl: string | undefined;
  redisUrl: string | undefined;
  /** The database name and the stream prefix. */
  project: string;
  /** STARGRID_PROJECT is not set, so a database that the MongoDB URL names takes its place. */
  projectIsDefault: boolean;
  token: string | undefined;
  /** How long a lease or a heartbeat holds without renewal. The other periods of the protocol follow from it. */
  leaseMs: number;
  /** The deadline of one database operation. */
  deadlineMs: number;
  /** How long a program may show no progress before it counts as hung. */
  silenceMs: number;
}

export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const project = env.STARGRID_PROJECT || "stargrid";
  if (!/^[\w-]{1,63}$/.test(project) || /^(admin|local|config)$/i.test(project)) {
    throw new InputError(
      `STARGRID_PROJECT is "${project}". It names a database: use up to 63 letters, digits, "_" and "-", and not admin, local or config.`,
    );
  }
  const milliseconds = (name: string, defaultSeconds: number) => {
    const seconds = Number(env[name] || defaultSeconds);
    if (!(seconds > 0 && seconds <= 2e6)) {
      throw new InputError(`${name} is "${env[name]}". Give a number of seconds between 0 and 2,000,000.`);
    }
    return Math.ceil(seconds * 1000);
  };
  return {
    tlusty: env.TLUSTY ? resolve(env.TLUSTY) : undefined,
    home: resolve(env.STARGRID_HOME || join(homedir(), ".stargrid")),
    scratch: resolve(env.STARGRID_SCRATCH || tmpdir()),
    mongoUrl: env.STARGRID_MONGO_URL || undefined,
    redisUrl: env.STARGRID_REDIS_URL || undefined,
    project,
    projectIsDefault: !env.STARGRID_PROJECT,
    token: env.STARGRID_TOKEN || undefined,
    leaseMs: milliseconds("STARGRID_LEASE_S", 60),
    deadlineMs: milliseconds("STARGRID_DEADLINE_S", 30),
    silenceMs: milliseconds("STARGRID_SILENCE_S", 1800),
  };
}
