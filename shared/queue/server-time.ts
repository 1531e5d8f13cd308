import type { Db } from "mongodb";

/** Deadlines are judged by MongoDB's clock alone, so that a skewed node harms nothing. */
export async function serverTime(store: { db: Db }): Promise<Date> {
  return (await store.db.command({ hello: 1 })).localTime;
}
