import type { Recipe } from "../domain/records.js";
import { NotFoundError } from "../runtime/errors.js";
import type { Store } from "./store.js";

/** A recipe's id fixes all but the ids of its files, which a repair or a new submission may change. */
export async function readRecipe(store: Store, id: string): Promise<Recipe> {
  const recipe = await store.recipes.findOne({ _id: id }, { projection: { grids: 0 } });
  if (!recipe) throw new NotFoundError(`The recipe ${id} is not in the database: its grid was deleted.`);
  return recipe;
}

export type RecipeSummary = Pick<Recipe, "_id" | "engine" | "physics" | "runtime" | "family" | "defaults">;

const summaries = new WeakMap<Store, Map<string, RecipeSummary>>();

/** Looks up the unchanging part of some recipes, which is kept for the life of the store. */
export async function summarizeRecipes(
  store: Store,
  ids: Iterable<string>,
): Promise<Map<string, RecipeSummary>> {
  const known = summaries.get(store) ?? new Map<string, RecipeSummary>();
  summaries.set(store, known);
  const missing = [...new Set(ids)].filter((id) => !known.has(id));
  if (missing.length > 0) {
    const found = store.recipes.find(
      { _id: { $in: missing } },
      { projection: { files: 0, settings: 0, grids: 0 } },
    );
    for await (const recipe of found) known.set(recipe._id, recipe);
  }
  return known;
}
