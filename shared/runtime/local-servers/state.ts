import { randomBytes, randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { OperationalError } from "../errors.js";
import { processSchema } from "../processes.js";

const serverSchema = z.object({
  port: z.int(),
  password: z.string(),
  process: processSchema.optional(),
  /** False while it starts or stops, so that a server left half way is replaced. */
  ready: z.boolean(),
});

const stateSchema = z.object({
  /** The host to which the process ids belong. */
  host: z.string(),
  holders: z.array(processSchema.extend({ id: z.string() })),
  mongo: serverSchema.extend({ reader_password: z.string(), has_users: z.boolean() }),
  redis: serverSchema,
});

export type State = z.infer<typeof stateSchema>;

export const SERVER_NAMES = ["mongo", "redis"] as const;
export type ServerName = (typeof SERVER_NAMES)[number];

export const serversFolder = (home: string) => join(home, "servers");
export const statePath = (folder: string) => join(folder, "state.json");
export const newPassword = () => randomBytes(24).toString("hex");

/** Below the ports that systems give to outgoing connections, and below MongoDB's usual 27017. */
export const newPort = () => randomInt(20_000, 27_000);

export const serverProcesses = (state: State) => SERVER_NAMES.flatMap((name) => state[name].process ?? []);

export function readState(folder: string): State {
  const path = statePath(folder);
  if (!existsSync(path)) {
    const newServer = () => ({ port: newPort(), password: newPassword(), ready: false });
    const mongo = { ...newServer(), reader_password: newPassword(), has_users: false };
    return { host: hostname(), holders: [], mongo, redis: newServer() };
  }
  const text = readFileSync(path, "utf8");
  try {
    return stateSchema.parse(JSON.parse(text));
  } catch {
    // The parser's message could quote a password.
    throw new OperationalError(
      `${path} is damaged. End any mongod and redis-server that run in that folder, then delete the file: the results are kept, with new passwords and ports.`,
    );
  }
}

export function writeState(folder: string, state: State): void {
  writeFileAtomic.sync(statePath(folder), JSON.stringify(state, null, 2), { mode: 0o600 });
}
