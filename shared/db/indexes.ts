import type { Db, IndexDescription } from "mongodb";
import { keyOf } from "../domain/digest.js";
import { CHANNEL_INDEX, QUEUE_INDEXES } from "../queue/channel.js";
import { errorCode } from "../runtime/errors.js";

const NAMESPACE_EXISTS = 48;
const WEEK_S = 7 * 24 * 3600;

export const PARAMS_INDEX = { grid: 1, _is_enable: 1, "params.teff": 1, "params.logg": 1 } as const;
/** Has every field that a tally sums, so that a tally reads no record. */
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
    ...result,
    { key: CHANNEL_INDEX },
    { key: SEED_INDEX },
    { key: { imported: 1, grid: 1, _is_enable: 1 }, partialFilterExpression: { imported: true } },
  ],
  spectrum_requests: [...QUEUE_INDEXES, { key: PARAMS_INDEX }, { key: { model_id: 1 } }],
  spectrum_out: result,
  nodes: [{ key: { seen_at: 1 }, expireAfterSeconds: WEEK_S }],
  "fs.chunks": [{ key: { files_id: 1, n: 1 }, unique: true }],
};

/** A database records the sets of indexes that it has been given, so a new index needs no new format. */
export const INDEX_SET = keyOf(Object.entries(INDEXES).map((entry) => JSON.stringify(entry)));

/** Creates the indexes and the capped log where they are missing. */
export async function ensureIndexes(db: Db): Promise<void> {
  await Promise.all([
    ...Object.entries(INDEXES).map(([name, indexes]) => db.collection(name).createIndexes(indexes)),
    db.createCollection("log_sniffer", { capped: true, size: 16 * 2 ** 20, max: 50_000 }).catch((error) => {
      if (errorCode(error) !== NAMESPACE_EXISTS) throw error;
    }),
  ]);
}

/** The indexes that someone has dropped, as "collection (fields)". */
export async function missingIndexes(db: Db): Promise<string[]> {
  const missing: string[] = [];
  const existing = await db
    .listCollections({}, { nameOnly: true })
    .map(({ name }) => name)
    .toArray();
  for (const [name, wanted] of Object.entries(INDEXES)) {
    const found = existing.includes(name) ? await db.collection(name).indexes() : [];
    const present = found.map(({ key }) => Object.keys(key).join(", "));
    for (const fields of wanted.map(({ key }) => Object.keys(key).join(", ")))
      if (!present.includes(fields)) missing.push(`${name} (${fields})`);
  }
  return missing;
}
