import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { BSON, type Db } from "mongodb";
import { packagePath } from "../../shared/runtime/package-root.js";

export const STORED = packagePath("test", "stored", "fixtures");

/** Canonical Extended JSON keeps every BSON type. `facts` are what the program of the day said of the data. */
export async function saveDatabase(db: Db, facts: object, path: string): Promise<void> {
  const collections = [];
  for (const { name, options } of await db.listCollections().toArray()) {
    const indexes = (await db.collection(name).indexes()).filter((index) => index.name !== "_id_");
    const records = await db.collection(name).find({}, { promoteValues: false }).toArray();
    collections.push({ name, options, indexes, records: BSON.EJSON.serialize(records, { relaxed: false }) });
  }
  await writeFile(path, gzipSync(JSON.stringify({ facts, collections }), { level: 9 }));
}

/** Fills an empty database, and returns the facts. */
export async function loadDatabase(db: Db, path: string) {
  const { facts, collections } = JSON.parse(gunzipSync(await readFile(path)).toString());
  for (const { name, options, indexes, records } of collections) {
    const collection = await db.createCollection(name, options);
    if (indexes.length > 0) await collection.createIndexes(indexes);
    if (records.length > 0) await collection.insertMany(BSON.EJSON.deserialize(records, { relaxed: false }));
  }
  return facts;
}

/** The numbers of an ascii export, by temperature. */
export async function exportedNumbers(folder: string) {
  const numbers = {};
  for (const { teff, file } of parse(await readFile(join(folder, "index.csv")), { columns: true })) {
    const text = (await readFile(join(folder, file), "utf8")).replace(/^#.*/gm, "");
    numbers[teff] = text.trim().split(/\s+/).map(Number);
  }
  return numbers;
}
