import type { Document } from "mongodb";
import { idsOf, inBatches } from "../shared/batches.js";
import type { FileRef, Progress } from "../shared/records.js";
import { ROUTES, STAGES } from "../shared/routes.js";
import { withHold } from "../shared/store/holds.js";
import type { Store } from "../shared/store/store.js";
import { sweepFiles } from "../shared/store/sweep-files.js";
import { takeBackQueued } from "./control.js";
import { findGrid } from "./query.js";

/** Deletes a grid and its results, and the files that no other grid shares. Its running work is ended. */
export async function deleteGrid(store: Store, name: string): Promise<void> {
  await findGrid(store, name);
  // From here the grid is gone for everyone, and the patrol finishes the job if we do not.
  const grid = await store.grids.findOneAndUpdate({ _id: name }, { $set: { _is_enable: 0 } });
  if (!grid) return;
  await takeBackQueued(store, name);
  await purgeGrid(store, name, grid.revision);
  await sweepFiles(store);
  store.streams.bell.ring("progress");
}

/** Removes what a deleted grid had. Records of a later revision belong to a new grid of the same name. */
export function purgeGrid(store: Store, name: string, revision: number): Promise<void> {
  return withHold(store, async () => {
    for (const stage of STAGES) {
      await removeWithFiles(store, ROUTES[stage].output, { grid: name, revision: { $lte: revision } });
    }
    if (await store.grids.findOne({ _id: name, _is_enable: 0 })) {
      await store.recipes.updateMany({ grids: name }, { $pull: { grids: name } });
      await removeWithFiles(store, "recipes", { grids: { $size: 0 } });
      await store.grids.deleteOne({ _id: name, _is_enable: 0 });
    }
  });
}

async function removeWithFiles(store: Store, name: string, filter: Document): Promise<void> {
  const collection = store.db.collection<{ _id: string; files?: FileRef[]; _ch001_progress?: Progress }>(
    name,
  );
  const records = collection.find(filter, { projection: { "files.id": 1, "_ch001_progress.files.id": 1 } });
  for await (const batch of inBatches(records, 2000)) {
    const files = batch.flatMap((record) => [
      ...(record.files ?? []),
      ...(record._ch001_progress?.files ?? []),
    ]);
    const ids = files.map(({ id }) => id);
    // Marked before, so that a crash leaks nothing; and after, because a worker may have begun to reuse them between.
    await store.files.markLoose(ids);
    await collection.deleteMany({ ...filter, _id: idsOf(batch) });
    await store.files.markLoose(ids);
  }
}
