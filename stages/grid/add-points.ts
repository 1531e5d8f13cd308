import { insertNew } from "../../shared/db/insert-new.js";
import { summarizeRecipes } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import { keyOf } from "../../shared/domain/digest.js";
import type { GridPoint, GridRecord, PointRecord } from "../../shared/domain/records.js";
import { recordId, spectrumKey } from "../../shared/domain/stages.js";
import { newChannel } from "../../shared/queue/channel.js";
import { withNextRecipe } from "../../shared/queue/reopen.js";
import { idsOf } from "../../shared/runtime/batches.js";

/** `given` names a model that came with the point, which therefore has none to compute. */
export type NewPoint = GridPoint & { given?: Pick<PointRecord, "key" | "coords"> | undefined };

export async function addPoints(store: Store, grid: GridRecord, points: NewPoint[]): Promise<void> {
  await storePoints(store, grid, await pointRecords(store, grid, points));
}

export async function pointRecords(
  store: Store,
  grid: GridRecord,
  points: NewPoint[],
): Promise<PointRecord[]> {
  const { revision, model_recipe, spectrum_recipe } = grid;
  const model = (await summarizeRecipes(store, [model_recipe])).get(model_recipe);
  if (!model) return []; // The grid has been deleted.
  return points.map(({ params, keywords, order, given }) => {
    const coords = given?.coords ?? { ...model.defaults, ...params };
    const key = given?.key ?? keyOf(model.physics, coords, keywords);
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
      ...newChannel(given ? null : model_recipe),
      spectrum_recipe,
    };
  });
}

/**
 * Makes these points part of the grid's current revision. A point that the grid has had before keeps its state and
 * its results, which are enabled again; only its spectrum falls due, if the spectrum's recipe is new.
 */
export async function storePoints(store: Store, grid: GridRecord, records: PointRecord[]): Promise<void> {
  const { revision, spectrum_recipe } = grid;
  const known = await insertNew(store.points, records);
  if (known.length > 0) {
    const revive = (stage: "model" | "spectrum", extra: object) =>
      known.map(({ _id, params, order, next_recipe }) => ({
        updateOne: {
          filter: { _id, revision: { $lte: revision } },
          update: withNextRecipe(stage === "model" ? next_recipe : spectrum_recipe, {
            revision,
            _is_enable: 1,
            params,
            order,
            ...extra,
          }),
        },
      }));
    await store.points.bulkWrite(revive("model", { spectrum_recipe }), { ordered: false });
    if (await store.models.findOne({ _id: idsOf(known) }, { projection: { _id: 1 } })) {
      await store.models.bulkWrite(revive("spectrum", {}), { ordered: false });
      const spectrum =
        spectrum_recipe && (await summarizeRecipes(store, [spectrum_recipe])).get(spectrum_recipe);
      if (spectrum) await reviveSpectra(store, known, spectrum.physics);
      await voidTally(store, grid._id);
    }
  }
  store.streams.notifier.notify("ready:model", "ready:spectrum", "progress");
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
