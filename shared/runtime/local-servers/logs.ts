import { existsSync, renameSync } from "node:fs";
import { copyFile, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { SERVER_NAMES, type ServerName } from "./state.js";

const LOG_LIMIT_BYTES = 5 * 2 ** 20;

const logPath = (folder: string, name: ServerName) => join(folder, `${name}.log`);

/** Sets the previous run's log aside, and returns the path for the new one. */
export function freshLog(folder: string, name: ServerName): string {
  const path = logPath(folder, name);
  if (existsSync(path)) renameSync(path, `${path}.old`);
  return path;
}

/** The servers append, so a log can be emptied under them. */
export async function trimLogs(folder: string): Promise<void> {
  for (const name of SERVER_NAMES) {
    const path = logPath(folder, name);
    if (!existsSync(path) || (await stat(path)).size <= LOG_LIMIT_BYTES) continue;
    await copyFile(path, `${path}.old`);
    await truncate(path);
  }
}

/** The lines that say why a server ended: mongod's first errors (a long shutdown follows them), else the last. */
export function finalMessage(log: string): string {
  const lines = log.trim().split("\n");
  const errors = lines.filter((line) => /"s":"[EF]"/.test(line));
  const chosen = errors.length > 0 ? errors.slice(0, 3) : lines.slice(-3);
  return chosen.map((line) => `  ${line.replace(/^\{.*?"msg":/, "").slice(0, 500)}`).join("\n");
}
