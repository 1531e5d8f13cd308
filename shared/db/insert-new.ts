import { type Collection, type Document, MongoBulkWriteError, type OptionalUnlessRequiredId } from "mongodb";

const DUPLICATE_KEY = 11000;

/** Inserts the records whose ids are free, and returns the others. */
export async function insertNew<T extends Document>(collection: Collection<T>, records: T[]): Promise<T[]> {
  if (records.length === 0) return [];
  try {
    await collection.insertMany(records as OptionalUnlessRequiredId<T>[], { ordered: false });
    return [];
  } catch (error) {
    const refusals = error instanceof MongoBulkWriteError ? [error.writeErrors].flat() : [];
    if (refusals.length === 0 || refusals.some(({ code }) => code !== DUPLICATE_KEY)) throw error;
    return refusals.flatMap(({ index }) => records[index] ?? []);
  }
}
