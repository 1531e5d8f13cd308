import type { Document } from "mongodb";
import { summarizeRecipes } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import { tallyResults } from "../../shared/db/tally.js";
import type { GridRecord } from "../../shared/domain/records.js";
import { NEIGHBOURS, usableNeighbours } from "../../shared/domain/seeds.js";
import { FIELD, failureOf, IS, unmoved } from "../../shared/queue/channel.js";
import { reopen } from "../../shared/queue/reopen.js";
import { nearestModels } from "./nearest-models.js";

const MAX_REVIVALS = 3;
const MOST_IN_A_PASS = 200;

/** The failed points of a grid that a new neighbour may yet rescue. */
export function revivable(grid: string): Document {
  return {
    ...IS.failed,
    _is_enable: 1,
    grid,
    [`${FIELD.failure}.retry_within`]: { $exists: true },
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
  if (await store.points.findOne({ ...own, ...IS.ready }, ids)) return 0;
  const counts = {
    grid: (await tallyResults(store, grid)).models,
    project: await store.models.estimatedDocumentCount(),
  };
  const points = await store.points
    .find(
      { ...revivable(grid._id), [`seeds_checked.${scope}`]: { $ne: counts[scope] } },
      { projection: { [FIELD.progress]: 0 } },
    )
    .sort({ "seeds_checked.project": 1 })
    .limit(MOST_IN_A_PASS)
    .toArray();
  const recipe = (await summarizeRecipes(store, [grid.model_recipe])).get(grid.model_recipe);
  if (!recipe?.family) return 0; // The grid has just been deleted.
  let revived = 0;
  for (const point of points) {
    const near = await nearestModels(store, recipe.family, point.coords, NEIGHBOURS);
    const [seed] = usableNeighbours(near, recipe.physics);
    // If the solver passed over this seed at the last revival, it would do so again.
    if (seed && seed.distance < (failureOf(point)?.retry_within ?? 0) && seed.rec_id !== point.revived_for) {
      const also = {
        $set: { revived_for: seed.rec_id },
        $unset: { seeds_checked: "" },
        $inc: { revivals: 1 },
      };
      revived += await reopen(store.queues.model, unmoved(point), also);
    } else await store.points.updateOne(unmoved(point), { $set: { seeds_checked: counts } });
  }
  if (points.length > 0) store.streams.notifier.notify("ready:model", "progress");
  return revived;
}
