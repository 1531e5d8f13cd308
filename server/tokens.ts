import { randomBytes, randomUUID, scryptSync } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { checkToken, type Role } from "../shared/api/schemas.js";
import { errorCode, InputError, messageOf, OperationalError } from "../shared/runtime/errors.js";
import type { Settings } from "../shared/runtime/settings.js";

export type Tokens = Record<Role, string>;

/**
 * The control token is STARGRID_TOKEN, or else one kept in a private file. The other two are derived from it, one
 * way, unless they are set: so they outlast a restart, and changing the first changes all.
 */
export async function loadTokens(settings: Settings, env = process.env): Promise<Tokens> {
  const control = settings.token ? checkToken(settings.token, "STARGRID_TOKEN") : await keptToken(settings);
  const lesser = (role: Role, variable: string) =>
    env[variable]
      ? checkToken(env[variable], variable)
      : scryptSync(control, `stargrid ${role}`, 24).toString("hex");
  const tokens = {
    control,
    read: lesser("read", "STARGRID_READ_TOKEN"),
    worker: lesser("worker", "STARGRID_WORKER_TOKEN"),
  };
  if (new Set(Object.values(tokens)).size < 3) {
    throw new InputError("STARGRID_TOKEN, STARGRID_READ_TOKEN and STARGRID_WORKER_TOKEN must all differ.");
  }
  return tokens;
}

function tokenFile({ home, project }: Settings): string {
  return join(home, "tokens", project);
}

async function keptToken(settings: Settings): Promise<string> {
  const path = tokenFile(settings);
  if (!existsSync(path)) await makeToken(path);
  return checkToken(await readFile(path, "utf8"), path);
}

async function makeToken(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // A hard link is made atomically and replaces no file, so two servers that start together get one token.
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, `${randomBytes(24).toString("hex")}\n`, { mode: 0o600, flush: true });
    await link(draft, path);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return;
    throw new OperationalError(`Cannot keep a token in ${path}: ${messageOf(error)}`, { cause: error });
  } finally {
    await rm(draft, { force: true });
  }
}
