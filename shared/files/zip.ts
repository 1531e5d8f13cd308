import { createReadStream, createWriteStream } from "node:fs";
import { lstat, mkdir, readdir, readlink, symlink } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import yauzl from "yauzl";
import yazl from "yazl";
import { OperationalError } from "../runtime/errors.js";

const TYPE_BITS = 0o170000;
const LINK = 0o120000;

/** An archive of files that are in memory, by name. */
export function zipFiles(files: Record<string, Uint8Array>): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files))
    zip.addBuffer(Buffer.from(content), name, { compressionLevel: 1 });
  zip.end();
  return buffer(zip.outputStream);
}

/** `check` sees each file's name and size before it is unpacked, and may throw. yauzl enforces that size. */
export async function unzipFiles(
  archive: Uint8Array,
  check?: (name: string, bytes: number) => void,
): Promise<Record<string, Buffer>> {
  const files: [name: string, content: Buffer][] = [];
  const zip = await yauzl.fromBufferPromise(Buffer.from(archive));
  for await (const entry of zip.eachEntry()) {
    check?.(entry.fileName, entry.uncompressedSize);
    files.push([entry.fileName, await buffer(await zip.openReadStreamPromise(entry))]);
  }
  return Object.fromEntries(files);
}

/** A ZIP64 archive of a folder, with its links and its files' modes. */
export async function* zipFolder(folder: string): AsyncGenerator<Uint8Array> {
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error) => output.destroy(error);
  let reading: Readable | undefined;
  zip.on("error", fail);
  const add = async (parent: string): Promise<void> => {
    for (const child of (await readdir(parent)).sort()) {
      if (output.destroyed) return;
      const path = join(parent, child);
      const name = relative(folder, path);
      const found = await lstat(path);
      const { mode, mtime, size } = found;
      if (found.isDirectory()) await add(path);
      else if (found.isSymbolicLink())
        zip.addBuffer(Buffer.from(await readlink(path)), name, { mode, compress: false });
      else {
        zip.addReadStreamLazy(name, { mode, mtime, size, compressionLevel: 1 }, (opened) => {
          reading = createReadStream(path).on("error", fail);
          opened(null, reading);
        });
      }
    }
  };
  add(folder).then(() => zip.end(), fail);
  try {
    yield* output;
  } finally {
    reading?.destroy();
  }
}

/** Writes nothing outside `folder`: yauzl refuses names that leave it, and links are made last. */
export async function unzipFolder(archive: string, folder: string, signal?: AbortSignal): Promise<void> {
  const links: [target: string, path: string][] = [];
  const zip = await yauzl.openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    const path = join(folder, entry.fileName);
    const mode = entry.externalFileAttributes >>> 16;
    await mkdir(dirname(path), { recursive: true });
    const content = await zip.openReadStreamPromise(entry);
    if ((mode & TYPE_BITS) === LINK) links.push([await text(content), path]);
    else
      await pipeline(content, createWriteStream(path, { flags: "wx", mode: mode & 0o100 ? 0o777 : 0o666 }), {
        signal,
      });
  }
  for (const [target, path] of links) {
    if (!resolve(dirname(path), target).startsWith(resolve(folder) + sep))
      throw new OperationalError(
        `The server sent a link, ${relative(folder, path)}, that leaves its folder.`,
      );
    await symlink(target, path);
  }
}
