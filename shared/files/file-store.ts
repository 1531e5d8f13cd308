import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Binary, type Collection, type Db, GridFSBucket, ObjectId } from "mongodb";
import { insertNew } from "../db/insert-new.js";
import type { FileRef } from "../domain/records.js";
import { serverTime } from "../queue/server-time.js";
import { DamagedFile } from "../runtime/errors.js";

export type Content = Uint8Array | AsyncIterable<Uint8Array>;

const CHUNK_BYTES = 2 ** 20;

/** Passes a file's bytes on, and throws at the end unless they are the ones that its record names. */
export async function* verified(
  file: FileRef,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const digest = createHash("sha256");
  let length = 0;
  for await (const chunk of chunks) {
    digest.update(chunk);
    length += chunk.length;
    yield chunk;
  }
  if (length !== file.length || digest.digest("hex") !== file.sha256)
    throw damaged(file, length === 0 ? "cannot be read (it is missing)" : "does not match its hash");
}

function damaged(file: FileRef, how: string): DamagedFile {
  return new DamagedFile(`The stored file ${file.name} (${file.id}) ${how}. Run "stargrid doctor".`);
}

/** GridFS, with a fresh id for each upload and a check of each read. */
export class FileStore {
  /** Files that no record may name, each with the server's time at which it was listed. The sweep checks only these. */
  readonly unreferenced: Collection<{ _id: string; at: Date; upload?: true }>;
  private readonly bucket: GridFSBucket;

  constructor(private readonly db: Db) {
    this.bucket = new GridFSBucket(db, { chunkSizeBytes: CHUNK_BYTES });
    this.unreferenced = db.collection("loose_files");
  }

  /** The caller has a lease or a pin, which keeps the sweep from the file until a record names it. */
  async write(name: string, content: Content): Promise<FileRef> {
    const id = new ObjectId();
    await this.unreferenced.updateOne(
      { _id: id.toHexString() },
      { $set: { upload: true }, $currentDate: { at: true } },
      { upsert: true },
    );
    return this.put(id, name, content);
  }

  /** Puts a damaged file's true content back under its id, which mends every record that names it. */
  async restore(file: FileRef, content: Content): Promise<void> {
    await this.remove([file.id]);
    const chunks = content instanceof Uint8Array ? Readable.from([content]) : content;
    await this.put(new ObjectId(file.id), file.name, verified(file, chunks));
  }

  /** Those of these files whose upload ended, and which no read has found damaged since. */
  async whole(ids: string[]): Promise<Set<string>> {
    const filter = { _id: { $in: ids.map((id) => new ObjectId(id)) }, "metadata.damaged": { $ne: true } };
    return new Set((await this.db.collection("fs.files").distinct("_id", filter)).map(String));
  }

  private async put(id: ObjectId, name: string, content: Content): Promise<FileRef> {
    const digest = createHash("sha256");
    let length = 0;
    await pipeline(
      content instanceof Uint8Array ? Readable.from([content]) : content,
      async function* (chunks: AsyncIterable<Uint8Array>) {
        for await (const chunk of chunks) {
          digest.update(chunk);
          length += chunk.length;
          yield chunk;
        }
      },
      this.bucket.openUploadStreamWithId(id, name),
    );
    return { name, id: id.toHexString(), length, sha256: digest.digest("hex") };
  }

  async *stream(file: FileRef): AsyncGenerator<Uint8Array> {
    try {
      // The chunks are read directly, so that every kind of damage shows as a wrong length or hash.
      const chunks = this.db
        .collection<{ data: Binary }>("fs.chunks")
        .find({ files_id: new ObjectId(file.id) })
        .sort({ n: 1 })
        .map(({ data }) => (data instanceof Binary ? data.value() : new Uint8Array()));
      yield* verified(file, chunks);
    } catch (error) {
      // The note lets the next submission that has this content restore it.
      if (error instanceof DamagedFile) {
        await this.db
          .collection("fs.files")
          .updateOne({ _id: new ObjectId(file.id) }, { $set: { "metadata.damaged": true } })
          .catch(() => {});
      }
      throw error;
    }
  }

  async read(file: FileRef): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of this.stream(file)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  /** Deleting a large grid marks millions, so this is two commands rather than an upsert for each. */
  async markUnreferenced(files: string[]): Promise<void> {
    const ids = [...new Set(files)];
    if (ids.length === 0) return;
    const { matchedCount } = await this.unreferenced.updateMany(
      { _id: { $in: ids } },
      { $currentDate: { at: true } },
    );
    if (matchedCount === ids.length) return;
    const at = await serverTime({ db: this.db });
    await insertNew(
      this.unreferenced,
      ids.map((_id) => ({ _id, at })),
    );
  }

  /** Also takes the chunks of an upload that never finished. */
  async remove(ids: string[]): Promise<void> {
    const $in = ids.map((id) => new ObjectId(id));
    await this.db.collection("fs.files").deleteMany({ _id: { $in } });
    await this.db.collection("fs.chunks").deleteMany({ files_id: { $in } });
  }
}
