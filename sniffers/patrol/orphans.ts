/*
 * A slow or frozen worker may store points or a result just after their grid was deleted or replaced. The patrol
 * removes or disables such orphans, with queries whose cost does not grow with the grid.
 */

import {
  purgeGrid,
  releaseRecipes,
  removeUnusedRecipes,
  removeWithFiles,
} from "../../grids/control/delete.js";
import { TALLY_INDEX } from "../../shared/db/indexes.js";
import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import type { ChannelRecord } from "../../shared/domain/records.js";
import { POINT_COLLECTIONS } from "../../shared/domain/stages.js";
import { IS } from "../../shared/queue/channel.js";
import { gridsWith, readyParents } from "../../shared/queue/claim.js";
import type { Queue } from "../../shared/queue/queue.js";
import { summarizeClaimed } from "../../shared/queue/summary.js";
import { BATCH, idsOf } from "../../shared/runtime/batches.js";
import { requestSpectra } from "../../stages/spectrum/requests.js";

const REVISION = { projection: { revision: 1 } };
/** Each pass looks at this many of a grid's ready records. Orphans stay ready, so in the end only they are left. */
const SAMPLED = 50;

/** Deletions that were cut short, and records and recipes of grids that do not exist. */
export async function finishDeletions(store: Store): Promise<void> {
  const grids = await store.grids.find({}, { projection: { _is_enable: 1, revision: 1 } }).toArray();
  for (const grid of grids) if (grid._is_enable === 0) await purgeGrid(store, grid._id, grid.revision);
  const known = new Set(grids.map(({ _id }) => _id));
  for (const collection of POINT_COLLECTIONS) {
    const output = store.db.collection<ChannelRecord>(collection);
    for (const name of await output.distinct("grid")) {
      if (known.has(name)) continue;
      // In this order, because a grid of that name may be submitted at any moment.
      const orphan = await output.findOne({ grid: name }, REVISION);
      if (orphan && !(await store.grids.findOne({ _id: name })))
        await purgeGrid(store, name, orphan.revision);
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

/** Disables records of an earlier revision that arrived after the expansion of the present one had ended. */
export async function retireOrphans(store: Store, queue: Queue): Promise<void> {
  const ready = { ...IS.ready, _is_enable: 1 as const };
  const names = await gridsWith(queue, "ready");
  if (names.length === 0) return;
  const expanded = store.grids.find({ _id: { $in: names }, _is_enable: 1, ...IS.done }, REVISION);
  for (const { _id: grid, revision } of await expanded.toArray()) {
    for (;;) {
      const sample = await queue.collection
        .find({ ...ready, grid }, REVISION)
        .limit(SAMPLED)
        .toArray();
      const orphans = sample.filter((point) => point.revision < revision);
      if (orphans.length === 0) break;
      await queue.collection.updateMany(
        { _id: idsOf(orphans), revision: { $lt: revision } },
        { $set: { _is_enable: 0, revision } },
      );
      store.streams.notifier.notify("progress");
    }
  }
}

/**
 * Corrects the models whose channel disagrees with their spectrum requests, because a process died between two
 * writes. A model that is ready in a grid with no ready request is one of those, or lacks its requests.
 */
export async function reconcileModels(store: Store): Promise<void> {
  const queue = store.queues.spectrum;
  await summarizeClaimed(queue);
  if (!queue.parents) return;
  const waiting = await gridsWith(queue, "ready");
  for (const grid of await gridsWith(queue.parents, "ready")) {
    if (!waiting.includes(grid))
      await requestSpectra(store, await readyParents(queue.parents, { grid }, BATCH));
  }
}
