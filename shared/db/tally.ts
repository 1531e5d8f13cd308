import type { Document } from "mongodb";
import type { GridRecord, Tally } from "../domain/records.js";
import { oldestUse } from "../files/oldest-use.js";
import { stateOf } from "../queue/channel.js";
import { TALLY_INDEX } from "./indexes.js";
import type { Store } from "./store.js";

/** Below this many new results, a grid's are simply counted each time. */
export const WORTH_KEEPING = 20_000;

type Sums = Tally["sums"];

/**
 * Sums a grid's results. For a large grid the sums up to some time are stored on the grid's record, so that the
 * next query covers only later results. A new revision, or `voidTally`, makes the stored sums invalid.
 */
export async function tallyResults(store: Store, grid: GridRecord): Promise<Sums> {
  const { revision, edits = 0 } = grid;
  const kept = grid.tally?.revision === revision && grid.tally.edits === edits ? grid.tally : undefined;
  const since = { $gte: kept?.until ?? new Date(0) };
  const isLarge = async (collection: Store["models"] | Store["spectra"]) =>
    (await collection.estimatedDocumentCount()) > WORTH_KEEPING &&
    (await collection.countDocuments(
      { grid: grid._id, finished_at: since },
      { limit: WORTH_KEEPING, hint: TALLY_INDEX },
    )) === WORTH_KEEPING;
  // An expansion enables and disables old results, so no sums are stored until it has ended.
  if (stateOf(grid) !== "done" || !((await isLarge(store.models)) || (await isLarge(store.spectra)))) {
    return sum(store, grid._id, since, kept?.sums);
  }
  const until = new Date(Math.max(Number(since.$gte), Number(await oldestUse(store))));
  const sums = await sum(store, grid._id, { ...since, $lt: until }, kept?.sums);
  await store.grids.updateOne({ _id: grid._id }, { $set: { tally: { revision, edits, until, sums } } });
  return sum(store, grid._id, { $gte: until }, sums);
}

/** To be called after old results of a grid were enabled, disabled or removed outside an expansion. */
export async function voidTally(store: Store, grid: string): Promise<void> {
  await store.grids.updateOne({ _id: grid }, { $inc: { edits: 1 } });
}

async function sum(
  store: Store,
  grid: string,
  finished_at: Document,
  before: Sums | undefined,
): Promise<Sums> {
  const $group = {
    _id: null,
    count: { $sum: "$_is_enable" },
    cpu_s: { $sum: "$cpu_s" },
    convective: { $sum: { $cond: ["$convective", "$_is_enable", 0] } },
  };
  const [models, spectra] = await Promise.all(
    [store.models, store.spectra].map((collection) =>
      collection.aggregate([{ $match: { grid, finished_at } }, { $group }], { hint: TALLY_INDEX }).next(),
    ),
  );
  return {
    models: (before?.models ?? 0) + (models?.count ?? 0),
    spectra: (before?.spectra ?? 0) + (spectra?.count ?? 0),
    convective: (before?.convective ?? 0) + (models?.convective ?? 0),
    cpu_s: (before?.cpu_s ?? 0) + (models?.cpu_s ?? 0) + (spectra?.cpu_s ?? 0),
  };
}
