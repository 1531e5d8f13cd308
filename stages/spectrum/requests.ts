import { insertNew } from "../../shared/db/insert-new.js";
import { summarizeRecipes } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import type { SpectrumRequestRecord } from "../../shared/domain/records.js";
import {
  REQUESTING_FIELDS,
  type RequestingModel,
  spectrumRequest,
  type WantedSpectrum,
} from "../../shared/domain/spectrum-requests.js";
import { newChannel } from "../../shared/queue/channel.js";
import { withNextRecipe } from "../../shared/queue/reopen.js";
import { summarize } from "../../shared/queue/summary.js";
import { inBatches } from "../../shared/runtime/batches.js";

const projection = Object.fromEntries(REQUESTING_FIELDS.map((field) => [field, 1]));

/** The spectra that a grid's spectrum recipe asks of each model; none if the recipe has been deleted. */
export async function wantedSpectra(store: Store, recipeId: string | null): Promise<WantedSpectrum[]> {
  const own = recipeId === null ? undefined : (await summarizeRecipes(store, [recipeId])).get(recipeId);
  if (!own) return [];
  if (!own.spectra) return [{ params: {}, recipe: own }];
  const others = await summarizeRecipes(
    store,
    own.spectra.flatMap(({ recipe }) => recipe ?? []),
  );
  return own.spectra.flatMap(({ params, recipe: id }) => {
    const recipe = id === undefined ? own : others.get(id);
    return recipe ? { params, recipe } : [];
  });
}

/**
 * Gives each of these models a request for every spectrum that its next recipe asks for. A request that exists
 * keeps its state, and it and its spectrum take the model's revision. This is safe to repeat.
 */
export async function requestSpectra(store: Store, modelIds: string[]): Promise<void> {
  if (modelIds.length === 0) return;
  const models = await store.models
    .find<RequestingModel>({ _id: { $in: modelIds } }, { projection })
    .toArray();
  const wanted = new Map<string | null, WantedSpectrum[]>();
  for (const id of new Set(models.map(({ next_recipe }) => next_recipe)))
    wanted.set(id, await wantedSpectra(store, id));
  function* requests() {
    for (const model of models) {
      for (const spectrum of wanted.get(model.next_recipe) ?? [])
        yield { ...spectrumRequest(model, spectrum), ...newChannel(spectrum.recipe._id) };
    }
  }
  for await (const batch of inBatches(requests())) await renew(store, await insertNew(store.requests, batch));
  await summarize(
    store.queues.spectrum,
    models.map(({ _id }) => _id),
  );
  store.streams.notifier.notify("ready:spectrum");
}

async function renew(store: Store, known: SpectrumRequestRecord[]): Promise<void> {
  if (known.length === 0) return;
  const changes = known.map(({ _id, revision, _is_enable, params, order, next_recipe, files }) => {
    const filter = { _id, revision: { $lte: revision } };
    const place = { revision, _is_enable, params, order };
    return {
      request: { updateOne: { filter, update: withNextRecipe(next_recipe, { ...place, files }) } },
      spectrum: { updateOne: { filter, update: { $set: place } } },
    };
  });
  await store.requests.bulkWrite(
    changes.map(({ request }) => request),
    { ordered: false },
  );
  await store.spectra.bulkWrite(
    changes.map(({ spectrum }) => spectrum),
    { ordered: false },
  );
}
