import type { Collection, Document, WithId } from "mongodb";

interface Query {
  filter: Document;
  limit: number;
  projection?: Document;
  sort?: Document;
  hint?: Document;
}

/** The first records that match, as many as one reply holds (16 MB). A cursor parses each record twice. */
export async function readBatch<T extends Document>(
  collection: Collection<T>,
  query: Query,
): Promise<WithId<T>[]> {
  const find = { find: collection.collectionName, ...query, batchSize: query.limit, singleBatch: true };
  return (await collection.db.command(find, collection.bsonOptions)).cursor.firstBatch;
}
