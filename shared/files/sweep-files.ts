import type { Store } from "../db/store.js";
import { STAGE_COLLECTIONS, STAGES } from "../domain/stages.js";
import { FIELD } from "../queue/channel.js";
import { inBatches } from "../runtime/batches.js";
import { oldestUse } from "./oldest-use.js";

/** Every place that names files. A file moves from a checkpoint to a result, so they are searched in that order. */
export const FILE_NAMERS = [
  ...STAGES.map((stage) => ({
    collection: STAGE_COLLECTIONS[stage].queue,
    field: `${FIELD.progress}.files`,
  })),
  ...["model_out", "spectrum_out", "recipes", "runtimes"].map((collection) => ({
    collection,
    field: "files",
  })),
];

/** An upload that never ended is swept again for this long: its worker may be frozen, and write the rest later. */
const UNFINISHED_MS = 7 * 24 * 3600 * 1000;

/** Removes the listed files that no record names, once every lease and pin that could still publish them has ended. Returns how many. */
export async function sweepFiles(store: Store): Promise<number> {
  const { unreferenced } = store.files;
  if (!(await unreferenced.findOne())) return 0;
  const before = await oldestUse(store);
  const settled = { at: { $lt: before } };
  let removed = 0;
  for await (const batch of inBatches(unreferenced.find(settled), 1000)) {
    const ids = batch.map(({ _id }) => _id);
    // A file that was marked again meanwhile may be passing from one record to another.
    const unused = await unreferenced
      .find({ _id: { $in: await unnamedOf(store, ids) }, ...settled })
      .toArray();
    const unusedIds = unused.map(({ _id }) => _id);
    const ended = await store.files.whole(unusedIds);
    const unfinished = unused
      .filter(({ _id, at, upload }) => upload && !ended.has(_id) && +before - +at < UNFINISHED_MS)
      .map(({ _id }) => _id);
    if (unused.length > 0) await store.files.remove(unusedIds);
    await unreferenced.deleteMany({ _id: { $in: ids, $nin: unfinished }, ...settled });
    removed += unused.length - unfinished.length;
  }
  return removed;
}

/** Those of these files that no record names. */
export async function unnamedOf(store: Store, ids: string[]): Promise<string[]> {
  const unnamed = new Set(ids);
  for (const { collection, field } of FILE_NAMERS) {
    if (unnamed.size === 0) break;
    const named = await store.db
      .collection(collection)
      .distinct(`${field}.id`, { [`${field}.id`]: { $in: [...unnamed] } });
    for (const id of named) unnamed.delete(id);
  }
  return [...unnamed];
}
