import type { Document } from "mongodb";
import { compactIfDiskFull } from "../../shared/db/compact.js";
import type { Store } from "../../shared/db/store.js";
import type { ChannelRecord, FileRef } from "../../shared/domain/records.js";
import { POINT_COLLECTIONS } from "../../shared/domain/stages.js";
import { oldestPin, openPin, withPin } from "../../shared/files/pins.js";
import { sweepFiles } from "../../shared/files/sweep-files.js";
import { FIELD, IS, progressOf } from "../../shared/queue/channel.js";
import { idsOf, inBatches } from "../../shared/runtime/batches.js";
import { FED_COLLECTIONS } from "../../stages/grid/fed-points.js";
import { findGrid } from "../query.js";
import { takeBackQueued } from "./control.js";

/** Deletes a grid and its results, and the files that no other grid shares. Its running work is ended. */
export async function deleteGrid(store: Store, name: string): Promise<void> {
  await findGrid(store, name);
  // A disabled grid is invisible to every command, and the patrol finishes deleting it if this process dies.
  const grid = await store.grids.findOneAndUpdate({ _id: name }, { $set: { _is_enable: 0 } });
  if (!grid) return;
  await takeBackQueued(store, name);
  await purgeGrid(store, name, grid.revision);
  await sweepFiles(store);
  await compactIfDiskFull(store);
  store.streams.notifier.notify("progress");
}

/** Removes what a deleted grid had. Records of a later revision belong to a new grid of the same name. */
export async function purgeGrid(store: Store, name: string, revision: number): Promise<void> {
  const own = { grid: name, revision: { $lte: revision } };
  // A worker that is publishing just now may store its result after the purge, and that must not name swept files.
  const running = { ...own, ...IS.running };
  if ((await store.points.findOne(running)) || (await store.requests.findOne(running))) await openPin(store);
  const collections = [...POINT_COLLECTIONS, ...Object.values(FED_COLLECTIONS)];
  for (const collection of collections) await removeWithFiles(store, collection, own);
  await store.grids.deleteOne({ _id: name, _is_enable: 0, revision });
  await releaseRecipes(store, name);
}

/** Removes the recipes that only a grid which does not exist has used, unless its submission is under way. */
export async function releaseRecipes(store: Store, name: string): Promise<void> {
  // The pins are read first: a submission that used a recipe before the oldest pin has stored its grid, or never will.
  const settled = { used_at: { $not: { $gte: await oldestPin(store) } } };
  if (await store.grids.findOne({ _id: name })) return;
  await store.recipes.updateMany({ grids: name, ...settled }, { $pull: { grids: name } });
  await removeUnusedRecipes(store);
}

export function removeUnusedRecipes(store: Store): Promise<void> {
  return removeWithFiles(store, "recipes", { grids: { $size: 0 } });
}

/** Removes the records that match, and leaves their files to the sweep. */
export async function removeWithFiles(store: Store, name: string, filter: Document): Promise<void> {
  const collection = store.db.collection<ChannelRecord & { files?: FileRef[] }>(name);
  const records = collection.find(filter, {
    projection: { "files.id": 1, [`${FIELD.progress}.files.id`]: 1 },
  });
  for await (const batch of inBatches(records, 2000)) {
    const files = batch.flatMap((record) => [...(record.files ?? []), ...(progressOf(record)?.files ?? [])]);
    const ids = files.map(({ id }) => id);
    // The files are listed before the delete, so that a crash leaks none, and again after it, because a worker may
    // have begun to reuse them meanwhile.
    await withPin(store, async () => {
      await store.files.markUnreferenced(ids);
      await collection.deleteMany({ ...filter, _id: idsOf(batch) }, { hint: { _id: 1 } });
      await store.files.markUnreferenced(ids);
    });
  }
}
