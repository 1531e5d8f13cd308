import { messageOf } from "../runtime/errors.js";
import { isReserveFreed } from "../runtime/local-servers/reserve.js";
import { log } from "../runtime/log.js";
import type { Store } from "./store.js";

/** MongoDB keeps the space of deleted files for itself. When the local server's disk is full, it must give that back. */
export async function compactIfDiskFull({ db, settings }: Store): Promise<void> {
  if (settings.mongoUrl || !(await isReserveFreed(settings.home))) return;
  await db
    .command({ compact: "fs.chunks" })
    .catch((error) => log.warn(`MongoDB keeps the freed space for later results: ${messageOf(error)}`));
}
