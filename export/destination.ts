import { mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import { errorCode, InputError, messageOf } from "../shared/runtime/errors.js";
import { namesOnly } from "./csv-file.js";
import type { Recognizer } from "./earlier-export.js";
import { INDEX, readIndex } from "./folder-index.js";

// An export is written to a hidden folder on the same file system, and moved into place once it is complete. The
// moves are synchronous, so no signal is handled between them. The destination is checked twice: first to refuse
// early, and again just before the moves, since writing may take minutes.

type Write = (path: string) => Promise<void>;

export interface Destination {
  out: string;
  grid: string;
  /** An existing file is replaced only if this says yes. */
  isEarlierExport: Recognizer;
}

/** Writes the file `out`; if that is a folder, the file `name` in it. Returns its path. */
export async function writeOutFile(destination: Destination, name: string, write: Write): Promise<string> {
  const { out } = destination;
  const named = out.endsWith("/") || statOf(out)?.isDirectory() ? join(out, name) : out;
  await checkReplaceable(named, destination);
  const target = statOf(named) ? await realpath(named) : resolve(named);
  await staged(dirname(target), out, async (path) => {
    await write(path);
    await checkReplaceable(named, destination);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(path, target);
  });
  return named;
}

/** Fills the folder `out`, in place of an earlier export of the grid in the same format. Other files stay. */
export async function writeOutFolder(destination: Destination, write: Write): Promise<string> {
  const { out } = destination;
  const target = resolve(out);
  if (statOf(out)?.isFile()) throw new InputError(`${out} is a file, and this format writes a folder.`);
  await listedFiles(destination);
  await staged(target, out, async (path) => {
    mkdirSync(path);
    await write(path);
    const names = new Set(readdirSync(path));
    names.delete(INDEX);
    const earlier = await listedFiles(destination);
    const extensions = new Set([...names].map((name) => extname(name)));
    for (const name of earlier) {
      if (!extensions.has(extname(name))) throw occupied(out, "an export in another format");
      await checkReplaceable(join(out, name), destination);
    }
    if (!statOf(target)) {
      mkdirSync(dirname(target), { recursive: true });
      return renameSync(path, target);
    }
    const taken = readdirSync(target).find((name) => names.has(name) && !earlier.has(name));
    if (taken) throw notEarlierExport(join(out, taken), destination);
    for (const name of [...names, INDEX]) renameSync(join(path, name), join(target, name));
    for (const name of earlier) if (!names.has(name)) rmSync(join(target, name));
  });
  return out;
}

async function checkReplaceable(path: string, destination: Destination): Promise<void> {
  const existing = statOf(path);
  if (!existing) return;
  if (!existing.isFile()) throw new InputError(`${path} is not a plain file. Choose another --out.`);
  if (existing.size === 0) return;
  const isEarlier = await destination.isEarlierExport(path, destination.grid).catch((error) => {
    throw errorCode(error) === "EACCES" ? notEarlierExport(path, destination) : error;
  });
  if (!isEarlier) throw notEarlierExport(path, destination);
}

/** The files in the folder that its index lists. Throws unless an export of this grid wrote that index. */
async function listedFiles(destination: Destination): Promise<Set<string>> {
  const { out, grid } = destination;
  const path = join(out, INDEX);
  const existing = statOf(path);
  if (!existing) return new Set();
  const index = existing.isFile() && (await readIndex(path));
  if (!index) throw notEarlierExport(path, destination);
  if (!namesOnly(index.grid, grid)) throw occupied(out, `an export of "${[...index.grid].join('" and "')}"`);
  const listed = readdirSync(out, { withFileTypes: true }).filter(({ name }) => index.file.has(name));
  if (listed.some((entry) => entry.isDirectory()))
    throw occupied(out, "model folders, which may have runs of your own in them");
  return new Set(listed.map(({ name }) => name));
}

/** Gives `use` a free path on the file system of `folder`, and removes whatever is left there. */
async function staged(folder: string, out: string, use: Write): Promise<void> {
  if (out === "") throw new InputError("--out is empty. Give a path.");
  let base = folder;
  while (!statOf(base)) base = dirname(base);
  const stage = await mkdtemp(join(base, ".stargrid-partial-")).catch((error) => {
    throw new InputError(`Cannot write to ${out}: ${base} gives ${errorCode(error)}.`, { cause: error });
  });
  try {
    await use(join(stage, "result"));
  } finally {
    await rm(stage, { recursive: true, force: true, maxRetries: 2 });
  }
}

function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw new InputError(`Cannot write there: ${messageOf(error)}.`, { cause: error });
  }
}

function notEarlierExport(path: string, { grid }: Destination): InputError {
  return new InputError(
    `${path} exists and is not an earlier export of this kind from the grid "${grid}". Move it, or choose another --out.`,
  );
}

function occupied(out: string, what: string): InputError {
  return new InputError(`${out} holds ${what}. Remove it first, or choose another --out.`);
}

export function fileNameFor(gridName: string, extension = ""): string {
  return `${gridName.replace(/^[.-]|[^\w.+-]/g, "_")}${extension}`;
}
