import { randomBytes } from "node:crypto";
import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { diskSpace } from "../disk-space.js";
import { isDiskFull, OperationalError } from "../errors.js";
import { serversFolder } from "./state.js";

// MongoDB needs free space to start, and so to delete a grid. A reserve file holds that space. On a full disk the file
// is emptied, and no worker starts until it has been filled again.

const MEGABYTE = 2 ** 20;
/** Three journal files of 10 MB, and a checkpoint. A tiny disk gives an eighth of its size. */
const RESERVE_MB = 40;

const reservePath = (home: string) => join(serversFolder(home), "reserve");

/** Undefined on a disk that has never had room for a reserve. */
async function reservedMb(home: string): Promise<number | undefined> {
  const file = await stat(reservePath(home)).catch(() => undefined);
  return file && file.size / MEGABYTE;
}

async function spaceOf(home: string): Promise<{ freeMb: number; reserveMb: number }> {
  const { freeBytes, totalBytes } = await diskSpace(home);
  const reserveMb = Math.min(RESERVE_MB, Math.ceil(totalBytes / MEGABYTE / 8));
  return { freeMb: freeBytes / MEGABYTE, reserveMb };
}

/** Frees the reserve if the disk is nearly full, and fills it if there is room. */
async function adjustReserve(home: string): Promise<void> {
  const { freeMb, reserveMb } = await spaceOf(home);
  if (freeMb < reserveMb / 2) await freeReserve(home);
  if (freeMb < 2 * reserveMb || (await reservedMb(home)) === reserveMb) return;
  // Random bytes, because some file systems compress.
  const content = new Array<Buffer>(reserveMb).fill(randomBytes(MEGABYTE));
  await writeFile(reservePath(home), content, { mode: 0o600 }).catch((error) => {
    if (!isDiskFull(error)) throw error;
    return freeReserve(home);
  });
}

async function freeReserve(home: string): Promise<void> {
  if ((await reservedMb(home)) !== undefined) await writeFile(reservePath(home), "");
}

export async function isReserveFreed(home: string): Promise<boolean> {
  return (await reservedMb(home)) === 0;
}

/** Starts the servers. A quota does not show in the free space, so a start that lacks room is tried a second time. */
export async function startWithRoom<T>(home: string, start: () => Promise<T>): Promise<T> {
  // On a full disk a server cannot even log why it ended.
  const lackedRoom = async (error: unknown) => isDiskFull(error) || (await spaceOf(home)).freeMb < 1;
  await adjustReserve(home);
  try {
    return await start();
  } catch (error) {
    if (!(await lackedRoom(error))) throw error;
  }
  await freeReserve(home);
  return start().catch(async (cause) => {
    if (!(await lackedRoom(cause))) throw cause;
    throw new OperationalError(
      `The disk of ${home} is full, so MongoDB cannot start. Remove other files there (${join(home, "cache")} is safe to remove), or move the folder to a larger disk and set STARGRID_HOME.`,
      { cause },
    );
  });
}

/** Throws if new results would use up the space that the reserve has freed. */
export async function requireReserve(home: string): Promise<void> {
  if (await isReserveFreed(home)) await adjustReserve(home);
  if (!(await isReserveFreed(home))) return;
  throw new OperationalError(
    `The disk of ${home} is full, so no work is started. Make room with "stargrid delete GRID", or remove other files, until ${2 * (await spaceOf(home)).reserveMb} MB are free.`,
  );
}
