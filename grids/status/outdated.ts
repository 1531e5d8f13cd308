import { LRUCache } from "lru-cache";
import { loadEngine } from "../../engines/registry.js";
import type { Store } from "../../shared/db/store.js";
import type { GridRecord } from "../../shared/domain/records.js";

/** By the ids of a grid's recipes, which fix their settings. */
const answers = new LRUCache<string, { reason: string | null }>({ max: 1000 });

/** Why the grid's results are known to be less accurate than a new submission's would be; null if they are not. */
export async function whyOutdated(store: Store, grid: GridRecord): Promise<string | null> {
  const { engine, model_recipe, spectrum_recipe } = grid;
  const key = `${model_recipe} ${spectrum_recipe}`;
  const known = answers.get(key);
  if (known) return known.reason;
  const settingsOf = async (_id: string | null) =>
    _id === null
      ? undefined
      : (await store.recipes.findOne({ _id }, { projection: { settings: 1 } }))?.settings;
  const [model, spectrum] = await Promise.all([settingsOf(model_recipe), settingsOf(spectrum_recipe)]);
  if (!model || (spectrum_recipe && !spectrum)) return null; // The grid has just been deleted.
  const reason = (await loadEngine(engine)).whyOutdated(model, spectrum) ?? null;
  answers.set(key, { reason });
  return reason;
}
