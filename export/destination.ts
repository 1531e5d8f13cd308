import { createReadStream, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { errorCode, InputError, messageOf } from "../shared/runtime/errors.js";
import { INDEX, readIndex } from "./folder-index.js";

// A result is written to a hidden folder on the same file system, and moved into place once it is whole. The moves
// are synchronous, so that no signal is handled between them. Only what an export wrote is ever replaced.

const HEAD_BYTES = 64 * 1024;
type Write = (path: string) => Promise<void>;

/** Writes the file `out`; if that is a folder, the file `name` in it. Returns its path. */
export async function publishFile(
  out: string,
  name: string,
  signature: string,
  write: Write,
): Promise<string> {
  const named = out.endsWith("/") || statOf(out)?.isDirectory() ? join(out, name) : out;
  const existing = statOf(named);
  if (existing && !existing.isFile())
    throw new InputError(`${named} is not a plain file. Choose another --out.`);
  if (existing && existing.size > 0) {
    const head = await buffer(createReadStream(named, { end: HEAD_BYTES }));
    if (!head.includes(signature)) throw notOurs(named);
  }
  const target = existing ? await realpath(named) : resolve(named);
  await staged(dirname(target), out, async (path) => {
    await write(path);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(path, target);
  });
  return named;
}

/** Fills the folder `out`, in place of an earlier export of the grid in the same format. Other files stay. */
export async function publishFolder(out: string, grid: string, write: Write): Promise<string> {
  const target = resolve(out);
  if (statOf(out)?.isFile()) throw new InputError(`${out} is a file, and this format writes a folder.`);
  const earlier = await earlierFiles(out, grid);
  await staged(target, out, async (path) => {
    mkdirSync(path);
    await write(path);
    if (!statOf(target)) {
      mkdirSync(dirname(target), { recursive: true });
      return renameSync(path, target);
    }
    const names = new Set(readdirSync(path));
    names.delete(INDEX);
    const kinds = new Set([...names].map((name) => extname(name)));
    const stale = [];
    for (const name of readdirSync(target)) {
      if (names.has(name) && !earlier.has(name)) throw notOurs(join(out, name));
      if (earlier.has(name) && !kinds.has(extname(name))) throw occupied(out, "an export in another format");
      if (earlier.has(name) && !names.has(name)) stale.push(name);
    }
    for (const name of [...names, INDEX]) renameSync(join(path, name), join(target, name));
    for (const name of stale) rmSync(join(target, name));
  });
  return out;
}

async function earlierFiles(out: string, grid: string): Promise<Set<string>> {
  const path = join(out, INDEX);
  if (!statOf(path)) return new Set();
  const index = await readIndex(path);
  if (!index) throw notOurs(path);
  if (index.grid !== grid && index.grid !== `'${grid}`) throw occupied(out, `an export of "${index.grid}"`);
  if (
    readdirSync(out, { withFileTypes: true }).some(
      (entry) => entry.isDirectory() && index.files.has(entry.name),
    )
  ) {
    throw occupied(out, "model folders, which may have runs of your own in them");
  }
  return index.files;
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

function notOurs(path: string): InputError {
  return new InputError(
    `${path} exists and is not an earlier export of this kind. Move it, or choose another --out.`,
  );
}

function occupied(out: string, what: string): InputError {
  return new InputError(`${out} holds ${what}. Remove it first, or choose another --out.`);
}

export function fileNameFor(gridName: string, extension: string): string {
  return `${gridName.replace(/^[.-]|[^\w.+-]/g, "_")}${extension}`;
}
