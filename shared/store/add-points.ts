import { idsOf } from "../batches.js";
import { withNextRecipe } from "../channel/reopen.js";
import { keyOf } from "../digest.js";
import { Channel, type GridPoint, type GridRecord, type PointRecord } from "../records.js";
import { recordId, spectrumKey } from "../routes.js";
import { insertNew } from "./insert-new.js";
import { summarizeRecipes } from "./recipes.js";
import type { Store } from "./store.js";
import { voidTally } from "./tally.js";

/**
 * Makes these points part of the grid's current revision. A point that the grid has had before keeps its state and
 * its results, which are enabled again; only its spectrum falls due, if the spectrum's recipe is new.
 */
export async function addPoints(store: Store, grid: GridRecord, points: GridPoint[]): Promise<void> {
  const { revision, model_recipe, spectrum_recipe } = grid;
  const recipes = await summarizeRecipes(store, [model_recipe, spectrum_recipe ?? model_recipe]);
  const model = recipes.get(model_recipe);
  if (!model) return; // The grid has been deleted.
  const records = points.map(({ params, keywords, order }): PointRecord => {
    const coords = { ...model.defaults, ...params };
    const key = keyOf(model.physics, coords, keywords);
    const _id = recordId(grid._id, key);
    return {
      _id,
      rec_id: _id,
      grid: grid._id,
      params,
      coords,
      key,
      user_keywords: keywords,
      order,
      revision,
      _is_enable: 1,
      _ch001: Channel.Ready,
      _ch001_cnt: 0,
      next_recipe: model_recipe,
      spectrum_recipe,
    };
  });
  const known = await insertNew(store.points, records);
  if (known.length > 0) {
    const revive = (nextRecipe: string | null, extra: object) =>
      known.map(({ _id, params, order }) => ({
        updateOne: {
          filter: { _id, revision: { $lte: revision } },
          update: withNextRecipe(nextRecipe, { revision, _is_enable: 1, params, order, ...extra }),
        },
      }));
    await store.points.bulkWrite(revive(model_recipe, { spectrum_recipe }), { ordered: false });
    if (await store.models.findOne({ _id: idsOf(known) }, { projection: { _id: 1 } })) {
      await store.models.bulkWrite(revive(spectrum_recipe, {}), { ordered: false });
      const spectrum = spectrum_recipe && recipes.get(spectrum_recipe);
      if (spectrum) await reviveSpectra(store, known, spectrum.physics);
      await voidTally(store, grid._id);
    }
  }
  store.streams.bell.ring("ready:model", "ready:spectrum", "progress");
}

async function reviveSpectra(store: Store, points: PointRecord[], physics: string): Promise<void> {
  await store.spectra.bulkWrite(
    points.map(({ grid, key, revision, params, order }) => ({
      updateOne: {
        filter: { _id: recordId(grid, spectrumKey(key, physics)), revision: { $lte: revision } },
        update: { $set: { revision, _is_enable: 1, params, order } },
      },
    })),
    { ordered: false },
  );
}
