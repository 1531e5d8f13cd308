import type { Db } from "mongodb";
import { OperationalError } from "../runtime/errors.js";
import { ensureIndexes, INDEX_SET } from "./indexes.js";
import { insertNew } from "./insert-new.js";
import { toFormat2 } from "./migrations/format-2.js";
import type { Migration } from "./migrations/migration.js";

/** The first takes format 1 to format 2, and so on. A change of the stored data adds one. */
const MIGRATIONS: Migration[] = [toFormat2];

export const FORMAT_VERSION = MIGRATIONS.length + 1;

interface Meta {
  _id: "project";
  /** Raised before a migration begins, so that older programs refuse the database from then on. */
  format: number;
  /** While a migration is unfinished: the format that all of the data has reached. */
  migrated_to?: number;
  /** The format in which the database was created. Format 1 did not record it. */
  first_format?: number;
  index_sets?: string[];
  /** The number of the last submission. */
  revision: number;
}

const PROJECT = { _id: "project" } as const;
const meta = (db: Db) => db.collection<Meta>("meta");

/** Null if the database holds no project. */
export function readMeta(db: Db): Promise<Meta | null> {
  return meta(db).findOne(PROJECT);
}

/** Sets up a new database, migrates an old one, and refuses one that a newer program wrote. */
export async function ensureFormat(db: Db): Promise<void> {
  for (;;) {
    const found = await readMeta(db);
    if (!found) await create(db);
    else if (found.format > FORMAT_VERSION) {
      throw new OperationalError(
        `The database "${db.databaseName}" has format ${found.format}, and this stargrid reads up to ${FORMAT_VERSION}. Nothing was changed. Upgrade stargrid.`,
      );
    } else if (!found.index_sets?.includes(INDEX_SET)) {
      await ensureIndexes(db);
      await meta(db).updateOne(PROJECT, { $addToSet: { index_sets: INDEX_SET } });
    } else if (found.migrated_to !== undefined) await migrate(db, found.migrated_to);
    else if (found.format < FORMAT_VERSION) {
      await meta(db).updateOne(
        { ...PROJECT, format: found.format },
        { $set: { format: found.format + 1, migrated_to: found.format } },
      );
    } else return;
  }
}

async function create(db: Db): Promise<void> {
  const fresh = { ...PROJECT, format: FORMAT_VERSION, first_format: FORMAT_VERSION, revision: 0 };
  await insertNew(meta(db), [fresh]);
}

async function migrate(db: Db, from: number): Promise<void> {
  const migration = MIGRATIONS[from - 1];
  if (!migration)
    throw new OperationalError(`The database "${db.databaseName}" has the unknown format ${from}.`);
  // The logger takes a while to load, and most commands never need it.
  const { log } = await import("../runtime/log.js");
  log.info(`migrating the database "${db.databaseName}" from format ${from} to ${from + 1}`);
  const unfinished = { ...PROJECT, migrated_to: from };
  for await (const _ of migration(db)) if (!(await meta(db).findOne(unfinished))) return;
  await meta(db).updateOne(unfinished, { $unset: { migrated_to: "" } });
}

/** A number above that of every earlier submission, a deleted grid's too. */
export async function nextRevision(db: Db): Promise<number> {
  const updated = await meta(db).findOneAndUpdate(
    PROJECT,
    { $inc: { revision: 1 } },
    { returnDocument: "after" },
  );
  if (!updated) throw new OperationalError(`The database "${db.databaseName}" was dropped while in use.`);
  return updated.revision;
}

export async function lastRevision(db: Db): Promise<number> {
  return (await readMeta(db))?.revision ?? 0;
}
