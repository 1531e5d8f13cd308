import type { Collection, Document } from "mongodb";
import { z } from "zod";
import { insertNew } from "../shared/db/insert-new.js";
import { type RecipeSummary, summarizeRecipes } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import { type ChannelRecord, fileRefSchema, type PointRecord } from "../shared/domain/records.js";
import type { Committed } from "../shared/queue/publish.js";
import { withNextRecipe } from "../shared/queue/reopen.js";

/** The database side of a stage: how its outcomes become records. */
export interface StageStore<Source> {
  /** What a successful outcome must have. */
  successSchema: z.ZodType;
  /** Is safe to repeat. */
  storeResults: (store: Store, successes: Committed<Source>[]) => Promise<void>;
  /** The fields of a result that come from its outcome's `data`. */
  dataFields: string[];
}

/** The schema of a list of files, one of which has this name and is not empty. */
export function filesWith(name: string) {
  return z
    .array(fileRefSchema)
    .refine((files) => files.some((file) => file.name === name && file.length > 0), {
      error: `${name} is missing or empty`,
    });
}

type Placed = ChannelRecord & Pick<PointRecord, "key" | "params" | "coords" | "user_keywords">;

/** Inserts a result for each outcome, under its source's id. One that is there already takes the source's revision. */
export async function insertResults<Source extends Placed>(
  store: Store,
  collectionName: string,
  successes: Committed<Source>[],
  ownFields: (record: Source, recipe: RecipeSummary) => Document & { next_recipe: string | null },
): Promise<void> {
  const recipes = await summarizeRecipes(
    store,
    successes.map(({ outcome }) => outcome.recipe),
  );
  const results = successes.flatMap(({ record, outcome, at }) => {
    const recipe = recipes.get(outcome.recipe);
    if (!recipe) return []; // The grid has been deleted.
    return {
      ...outcome.data,
      _id: record._id,
      rec_id: record._id,
      key: record.key,
      grid: record.grid,
      params: record.params,
      coords: record.coords,
      user_keywords: record.user_keywords,
      order: record.order,
      revision: record.revision,
      _is_enable: record._is_enable,
      engine: recipe.engine,
      recipe: recipe._id,
      runtime: recipe.runtime,
      node: outcome.node,
      cpu_s: outcome.cpu_s,
      files: outcome.files,
      finished_at: at,
      ...ownFields(record, recipe),
    };
  });
  const output: Collection<(typeof results)[number]> = store.db.collection(collectionName);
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
