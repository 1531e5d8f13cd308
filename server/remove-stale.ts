import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";

const KEEP_MS = 24 * 3600 * 1000;

/** Removes what has lain in a folder for a day: uploads that nothing used since, and exports of a killed server. */
export async function removeStale(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const path = join(folder, name);
    try {
      if (Date.now() - (await lstat(path)).mtimeMs > KEEP_MS)
        await rm(path, { recursive: true, force: true });
    } catch (error) {
      log.debug(`cannot remove ${path}: ${messageOf(error)}`);
    }
  }
}
