import type { Collection, Db, Document } from "mongodb";

/**
 * Takes a database from one format to the next, and yields after each batch. No lock is taken: the migration may
 * be killed at any write and run again, and several processes may run it at once. So every write must be harmless
 * when it is repeated, or when it arrives after another process has finished.
 */
export type Migration = (db: Db) => AsyncIterable<void>;

export type AnyRecord = Document & { _id: string };

const BATCH = 1000;

/** Every id of a collection, in batches that are small enough to update within the deadline. */
export async function* idBatches(collection: Collection<AnyRecord>): AsyncGenerator<{ $in: string[] }> {
  for (let last: string | undefined = ""; last !== undefined; ) {
    const $in: string[] = await collection
      .find({ _id: { $gt: last } }, { projection: { _id: 1 }, sort: { _id: 1 }, limit: BATCH })
      .map(({ _id }) => _id)
      .toArray();
    if ($in.length > 0) yield { $in };
    last = $in[BATCH - 1];
  }
}
