import type { Document } from "mongodb";
import { summarizeRecipes } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import { tallyResults } from "../../shared/db/tally.js";
import { Channel, type GridRecord } from "../../shared/domain/records.js";
import { READY } from "../../shared/queue/channel.js";
import { REOPEN } from "../../shared/queue/reopen.js";
import { nearestModels } from "./nearest-models.js";

const MAX_REVIVALS = 3;
const MOST_IN_A_PASS = 200;

/** The failed points of a grid that a new neighbour may yet rescue. */
export function revivable(grid: string): Document {
  return {
    _ch001: Channel.Failed,
    _is_enable: 1,
    grid,
    "_ch001_failure.retry_within": { $exists: true },
    revivals: { $not: { $gte: MAX_REVIVALS } },
  };
}

/**
 * Makes failed points ready again where a model has converged nearer than any that they tried. It waits until the
 * grid has nothing else ready, so that the few revivals are spent on the best seeds. `scope` says whose new models
 * make a point worth another look.
 */
export async function reviveFailed(
  store: Store,
  grid: GridRecord,
  scope: "grid" | "project",
): Promise<number> {
  const own = { _is_enable: 1 as const, grid: grid._id };
  const ids = { projection: { _id: 1 } };
  if (!(await store.points.findOne(revivable(grid._id), ids))) return 0;
  if (await store.points.findOne({ ...own, _ch001: READY }, ids)) return 0;
  const counts = {
    grid: (await tallyResults(store, grid)).models,
    project: await store.models.estimatedDocumentCount(),
  };
  const points = await store.points
    .find(
      { ...revivable(grid._id), [`seeds_checked.${scope}`]: { $ne: counts[scope] } },
      { projection: { _ch001_progress: 0 } },
    )
    .sort({ "seeds_checked.project": 1 })
    .limit(MOST_IN_A_PASS)
    .toArray();
  const family = (await summarizeRecipes(store, [grid.model_recipe])).get(grid.model_recipe)?.family ?? "";
  let revived = 0;
  for (const { _id, coords, _ch001_cnt, _ch001_failure } of points) {
    const [nearest] = await nearestModels(store, family, coords, 1);
    const revive = nearest !== undefined && nearest.distance < (_ch001_failure?.retry_within ?? 0);
    const { modifiedCount } = await store.points.updateOne(
      { _id, _ch001: Channel.Failed, _ch001_cnt },
      revive
        ? { ...REOPEN, $unset: { ...REOPEN.$unset, seeds_checked: "" }, $inc: { revivals: 1 } }
        : { $set: { seeds_checked: counts } },
    );
    if (revive) revived += modifiedCount;
  }
  if (points.length > 0) store.streams.notifier.notify("ready:model", "progress");
  return revived;
}
