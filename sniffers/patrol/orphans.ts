/*
 * A write that was under way cannot be called back. So a slow or frozen worker may store points or a result just
 * after their grid was deleted or replaced. The patrol clears these away, with queries whose cost does not grow
 * with the grid.
 */

import {
  purgeGrid,
  releaseRecipes,
  removeUnusedRecipes,
  removeWithFiles,
} from "../../grids/control/delete.js";
import { TALLY_INDEX } from "../../shared/db/format.js";
import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import type { ChannelRecord } from "../../shared/domain/records.js";
import { ROUTES, STAGES } from "../../shared/domain/stages.js";
import { IS } from "../../shared/queue/channel.js";
import { gridsWith } from "../../shared/queue/claim.js";
import { idsOf } from "../../shared/runtime/batches.js";

const REVISION = { projection: { revision: 1 } };
/** Each pass looks at this many of a grid's ready points. Strays stay ready, so in the end they come first. */
const POINTS_SAMPLED = 50;

/** Deletions that were cut short, and records and recipes of grids that do not exist. */
export async function finishDeletions(store: Store): Promise<void> {
  const grids = await store.grids.find({}, { projection: { _is_enable: 1, revision: 1 } }).toArray();
  for (const grid of grids) if (grid._is_enable === 0) await purgeGrid(store, grid._id, grid.revision);
  const known = new Set(grids.map(({ _id }) => _id));
  for (const stage of STAGES) {
    const output = store.db.collection<ChannelRecord>(ROUTES[stage].output);
    for (const name of await output.distinct("grid")) {
      if (known.has(name)) continue;
      // In this order, because a grid of that name may be submitted at any moment.
      const stray = await output.findOne({ grid: name }, REVISION);
      if (stray && !(await store.grids.findOne({ _id: name }))) await purgeGrid(store, name, stray.revision);
    }
  }
  for (const name of await store.recipes.distinct("grids")) {
    if (name && !known.has(name)) await releaseRecipes(store, name);
  }
  await removeUnusedRecipes(store);
}

/** Results of a deleted grid under the name of a new one. They finished before any of its own. */
export async function removeStaleResults(store: Store): Promise<void> {
  const grids = store.grids.find({ _is_enable: 1 }, { projection: { first_revision: 1 } });
  for (const { _id: grid, first_revision } of await grids.toArray()) {
    for (const output of [store.models, store.spectra]) {
      const first = await output.findOne(
        { grid },
        { ...REVISION, sort: { finished_at: 1 }, hint: TALLY_INDEX },
      );
      if (!first || first.revision >= first_revision) continue;
      await removeWithFiles(store, output.collectionName, { grid, revision: { $lt: first_revision } });
      await voidTally(store, grid);
    }
  }
}

/** Points of an earlier revision that came after the expansion of the present one had ended. */
export async function retireOrphanPoints(store: Store): Promise<void> {
  const ready = { ...IS.ready, _is_enable: 1 as const };
  const names = await gridsWith(store.queues.model, "ready");
  if (names.length === 0) return;
  const expanded = store.grids.find({ _id: { $in: names }, _is_enable: 1, ...IS.done }, REVISION);
  for (const { _id: grid, revision } of await expanded.toArray()) {
    for (;;) {
      const sample = await store.points
        .find({ ...ready, grid }, REVISION)
        .limit(POINTS_SAMPLED)
        .toArray();
      const strays = sample.filter((point) => point.revision < revision);
      if (strays.length === 0) break;
      await store.points.updateMany(
        { _id: idsOf(strays), revision: { $lt: revision } },
        { $set: { _is_enable: 0, revision } },
      );
      store.streams.notifier.notify("progress");
    }
  }
}
