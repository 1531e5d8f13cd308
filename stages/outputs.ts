import type { Document } from "mongodb";
import { insertNew } from "../shared/db/insert-new.js";
import { type RecipeSummary, summarizeRecipes } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import {
  Channel,
  type ChannelRecord,
  type GridRecord,
  type ModelRecord,
  type PointRecord,
  type StoredOutcome,
} from "../shared/domain/records.js";
import { ROUTES, recordId, type StageName, spectrumKey } from "../shared/domain/stages.js";
import type { Topic } from "../shared/queue/notifier.js";
import { firstState, withNextRecipe } from "../shared/queue/reopen.js";
import { closeExpansion } from "./grid/fed-points.js";

/** An outcome, the record that it was committed on, and the server's time of that. */
export interface Committed<Source = ChannelRecord> {
  record: Source;
  outcome: StoredOutcome;
  at: Date;
}

/** How a stage's outcomes become its output. Storing is idempotent. */
interface Output<Source = ChannelRecord> {
  store(store: Store, successes: Committed<Source>[]): Promise<void>;
  /** The key under which any grid may have this record's result already. */
  keyOf?(record: Source, recipe: RecipeSummary): string;
  /** Whom the result of this record is news to. */
  rings(record: Source): Topic[];
}

/** The grid stage stores its points as it goes; what is left is to add the fed ones and disable the rest. */
const grid: Output<GridRecord> = {
  async store(store, successes) {
    for (const { record, outcome } of successes) {
      if (outcome.recipe === record.next_recipe) await closeExpansion(store, record);
    }
  },
  rings: () => ["ready:model"],
};

const model: Output<PointRecord> = {
  keyOf: (point) => point.key,
  store: (store, successes) =>
    storeResults(store, "model", successes, (point, recipe) => ({
      key: point.key,
      family: recipe.family,
      next_recipe: point.spectrum_recipe,
      _ch001: firstState(point.spectrum_recipe),
    })),
  rings: (point) => (point.spectrum_recipe ? ["ready:spectrum"] : []),
};

const spectrum: Output<ModelRecord> = {
  keyOf: (source, recipe) => spectrumKey(source.key, recipe.physics),
  store: (store, successes) =>
    storeResults(store, "spectrum", successes, (source, recipe) => ({
      key: spectrumKey(source.key, recipe.physics),
      model_id: source._id,
      convective: source.convective,
      imported: source.imported,
      _is_enable: recipe._id === source.next_recipe ? source._is_enable : 0,
    })),
  rings: () => [],
};

export const OUTPUTS: Record<StageName, Output> = { grid, model, spectrum };

async function storeResults<Source extends PointRecord | ModelRecord>(
  store: Store,
  stage: StageName,
  successes: Committed<Source>[],
  ownFields: (record: Source, recipe: RecipeSummary) => Document & { key: string },
): Promise<void> {
  const recipes = await summarizeRecipes(
    store,
    successes.map(({ outcome }) => outcome.recipe),
  );
  const results = successes.flatMap(({ record, outcome, at }) => {
    const recipe = recipes.get(outcome.recipe);
    if (!recipe) return []; // The grid has been deleted.
    const own = ownFields(record, recipe);
    const _id = recordId(record.grid, own.key);
    return {
      ...outcome.data,
      _id,
      rec_id: _id,
      grid: record.grid,
      params: record.params,
      coords: record.coords,
      user_keywords: record.user_keywords,
      order: record.order,
      revision: record.revision,
      _is_enable: record._is_enable,
      _ch001: Channel.Ready,
      _ch001_cnt: 0,
      next_recipe: null as string | null,
      engine: recipe.engine,
      recipe: recipe._id,
      runtime: recipe.runtime,
      node: outcome.node,
      cpu_s: outcome.cpu_s,
      files: outcome.files,
      finished_at: at,
      ...own,
    };
  });
  const output = store.db.collection<(typeof results)[number]>(ROUTES[stage].output);
  const stored = await insertNew(output, results);
  if (stored.length === 0) return;
  await output.bulkWrite(
    stored.map(({ _id, revision, _is_enable, next_recipe, params, order }) => ({
      updateOne: {
        filter: { _id, revision: { $lte: revision } },
        update: withNextRecipe(next_recipe, { revision, _is_enable, params, order }),
      },
    })),
    { ordered: false },
  );
}
