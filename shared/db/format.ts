import type { Db, IndexDescription } from "mongodb";
import { QUEUE_INDEXES } from "../queue/channel.js";
import { errorCode, OperationalError } from "../runtime/errors.js";

/** The version of the stored data. A change of layout raises it, and brings a migration. */
export const FORMAT_VERSION = 1;

const NAMESPACE_EXISTS = 48;
const WEEK_S = 7 * 24 * 3600;

export const PARAMS_INDEX = { grid: 1, _is_enable: 1, "params.teff": 1, "params.logg": 1 } as const;
/** Holds all that a tally sums, so that it reads no record. */
export const TALLY_INDEX = { grid: 1, finished_at: 1, _is_enable: 1, cpu_s: 1, convective: 1 } as const;
export const SEED_INDEX = { family: 1, "coords.teff": 1, "coords.logg": 1, "coords.loghe": 1 } as const;

const result: IndexDescription[] = [
  { key: PARAMS_INDEX },
  { key: TALLY_INDEX },
  { key: { key: 1 } },
  { key: { "files.id": 1 }, sparse: true },
];

const INDEXES: Record<string, IndexDescription[]> = {
  grids: QUEUE_INDEXES,
  grid_out: [...QUEUE_INDEXES, { key: PARAMS_INDEX }],
  model_out: [
    ...QUEUE_INDEXES,
    ...result,
    { key: SEED_INDEX },
    { key: { imported: 1, grid: 1, _is_enable: 1 }, partialFilterExpression: { imported: true } },
  ],
  spectrum_out: result,
  nodes: [{ key: { seen_at: 1 }, expireAfterSeconds: WEEK_S }],
  "fs.chunks": [{ key: { files_id: 1, n: 1 }, unique: true }],
};

interface Meta {
  _id: "project";
  format: number;
  /** The number of the last submission. */
  revision: number;
}

const meta = (db: Db) => db.collection<Meta>("meta");

/** Lays out a new database, and refuses one that a newer program wrote. The version is written last. */
export async function ensureFormat(db: Db): Promise<void> {
  const found = await meta(db).findOne({ _id: "project" });
  if (found && found.format > FORMAT_VERSION) {
    throw new OperationalError(
      `The database "${db.databaseName}" has format ${found.format}, and this stargrid reads up to ${FORMAT_VERSION}. Nothing was changed. Upgrade stargrid.`,
    );
  }
  if (found) return;
  await Promise.all([
    ...Object.entries(INDEXES).map(([name, indexes]) => db.collection(name).createIndexes(indexes)),
    db.createCollection("log_sniffer", { capped: true, size: 16 * 2 ** 20, max: 50_000 }).catch((error) => {
      if (errorCode(error) !== NAMESPACE_EXISTS) throw error;
    }),
  ]);
  await meta(db).updateOne(
    { _id: "project" },
    { $setOnInsert: { format: FORMAT_VERSION, revision: 0 } },
    { upsert: true },
  );
}

/** A number above that of every earlier submission, a deleted grid's too. */
export async function nextRevision(db: Db): Promise<number> {
  const updated = await meta(db).findOneAndUpdate(
    { _id: "project" },
    { $inc: { revision: 1 } },
    { returnDocument: "after" },
  );
  if (!updated) throw new OperationalError(`The database "${db.databaseName}" was dropped while in use.`);
  return updated.revision;
}

export async function lastRevision(db: Db): Promise<number> {
  return (await meta(db).findOne({ _id: "project" }))?.revision ?? 0;
}
