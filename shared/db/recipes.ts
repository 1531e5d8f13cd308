import { LRUCache } from "lru-cache";
import type { Recipe } from "../domain/records.js";
import { NotFoundError } from "../runtime/errors.js";
import type { Store } from "./store.js";

/** A recipe's id fixes all but the ids of its files, which a repair or a new submission may change. */
export async function readRecipe(store: Store, id: string): Promise<Recipe> {
  const recipe = await store.recipes.findOne({ _id: id }, { projection: { grids: 0 } });
  if (!recipe) throw new NotFoundError(`The recipe ${id} is not in the database: its grid was deleted.`);
  return recipe;
}

export type RecipeSummary = Omit<Recipe, "files" | "settings" | "memory_mb">;

const MOST_CACHED = 10_000;
const caches = new WeakMap<Store, LRUCache<string, RecipeSummary>>();

/** The part of these recipes that never changes, by id. A recipe that has been deleted may be missing. */
export async function summarizeRecipes(
  store: Store,
  ids: Iterable<string>,
): Promise<Map<string, RecipeSummary>> {
  const cache = caches.get(store) ?? new LRUCache({ max: MOST_CACHED });
  caches.set(store, cache);
  const summaries = new Map<string, RecipeSummary>();
  const missing: string[] = [];
  for (const id of new Set(ids)) {
    const cached = cache.get(id);
    if (cached) summaries.set(id, cached);
    else missing.push(id);
  }
  if (missing.length === 0) return summaries;
  const projection = { files: 0, settings: 0, grids: 0 };
  for await (const recipe of store.recipes.find({ _id: { $in: missing } }, { projection })) {
    cache.set(recipe._id, recipe);
    summaries.set(recipe._id, recipe);
  }
  return summaries;
}
