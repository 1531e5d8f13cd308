import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rename, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { sha256Schema } from "../../shared/api/schemas.js";
import type { Store } from "../../shared/db/store.js";
import { sha256OfFile } from "../../shared/domain/digest.js";
import type { FileRef } from "../../shared/domain/records.js";
import { FileCache } from "../../shared/files/file-cache.js";
import { InputError } from "../../shared/runtime/errors.js";

export const uploadSchema = z.object({ sha256: sha256Schema, length: z.number() });
export type Upload = z.infer<typeof uploadSchema>;

/**
 * Files that clients have sent, by content. They wait on this machine's disk, and enter GridFS only with the grid or
 * the seed that uses them, so one that nothing comes to use leaves no trace there.
 */
export class Uploads {
  readonly folder: string;
  private readonly cache: FileCache;

  constructor(private readonly store: Store) {
    this.folder = join(store.settings.home, "uploads", store.settings.project);
    this.cache = new FileCache(store.settings.home, (file) => store.files.stream(file));
  }

  async add(content: AsyncIterable<Uint8Array>): Promise<Upload> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const partial = join(this.folder, `${randomUUID()}.part`);
    try {
      const file = createWriteStream(partial, { mode: 0o600, flush: true });
      await pipeline(content, file);
      const sha256 = await sha256OfFile(partial);
      await rename(partial, join(this.folder, sha256));
      return { sha256, length: file.bytesWritten };
    } finally {
      await rm(partial, { force: true });
    }
  }

  /** Those of these hashes that are neither here nor part of a stored grid or installation. */
  async missing(hashes: string[]): Promise<string[]> {
    const stored = await this.stored(hashes);
    const lacking = [];
    for (const hash of new Set(hashes))
      if (!stored.has(hash) && !(await this.waiting(hash))) lacking.push(hash);
    return lacking;
  }

  /** A local path with this content. `name` is for the message if there is none. */
  async path(hash: string, name: string): Promise<string> {
    const waiting = await this.waiting(hash);
    if (waiting) return waiting;
    const file = (await this.stored([hash])).get(hash);
    if (!file) throw new InputError(`${name} has not been uploaded: no file here has the hash ${hash}.`);
    return this.cache.path(file);
  }

  /** Asking for a file marks it as still wanted. */
  private waiting(hash: string): Promise<string | undefined> {
    const path = join(this.folder, sha256Schema.parse(hash));
    return utimes(path, new Date(), new Date()).then(
      () => path,
      () => undefined,
    );
  }

  private async stored(hashes: string[]): Promise<Map<string, FileRef>> {
    const wanted = new Set(hashes);
    const files: FileRef[] = [];
    for (const collection of ["runtimes", "recipes"]) {
      const holders = this.store.db
        .collection<{ files: FileRef[] }>(collection)
        .find({ "files.sha256": { $in: hashes } }, { projection: { files: 1 } });
      for await (const holder of holders)
        files.push(...holder.files.filter(({ sha256 }) => wanted.has(sha256)));
    }
    // A damaged file counts as missing, so that sending it again mends it.
    const whole = await this.store.files.whole(files.map(({ id }) => id));
    return new Map(files.filter(({ id }) => whole.has(id)).map((file) => [file.sha256, file]));
  }
}
