import { idsOf, inBatches } from "../batches.js";
import { ROUTES, STAGES } from "../routes.js";
import { oldestUse } from "./oldest-use.js";
import type { Store } from "./store.js";

/** Every place that names files. A file moves from a checkpoint to a result, so they are searched in that order. */
export const FILE_NAMERS = [
  ...STAGES.map((stage) => ({ collection: ROUTES[stage].source, field: "_ch001_progress.files" })),
  ...["model_out", "spectrum_out", "recipes", "runtimes"].map((collection) => ({
    collection,
    field: "files",
  })),
];

/** Removes the loose files that no record names and no live claim or hold could still publish. Returns how many. */
export async function sweepFiles(store: Store): Promise<number> {
  const { loose } = store.files;
  if (!(await loose.findOne())) return 0;
  const settled = { at: { $lt: await oldestUse(store) } };
  let removed = 0;
  for await (const batch of inBatches(loose.find(settled), 1000)) {
    const unnamed = new Set(batch.map(({ _id }) => _id));
    for (const { collection, field } of FILE_NAMERS) {
      const named = await store.db
        .collection(collection)
        .distinct(`${field}.id`, { [`${field}.id`]: { $in: [...unnamed] } });
      for (const id of named) unnamed.delete(id);
    }
    // A file that was marked again meanwhile may be changing hands.
    const doomed = await loose.distinct("_id", { _id: { $in: [...unnamed] }, ...settled });
    await store.files.remove(doomed);
    await loose.deleteMany({ _id: idsOf(batch), ...settled });
    removed += doomed.length;
  }
  return removed;
}
