import type { DescribedRecipe, Describer, Description } from "../engines/description.js";
import { loadEngine } from "../engines/registry.js";
import { readRecipe } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import type { GridRecord, ModelRecord, Recipe } from "../shared/domain/records.js";
import { DamagedFile } from "../shared/runtime/errors.js";
import { readRules } from "../stages/grid/fed-points.js";

export type { Description };

export type DescribedModel = Pick<ModelRecord, "recipe" | "imported" | "coords" | "keywords">;
export type ResultDescriber = (model: DescribedModel, spectrumRecipe?: string) => Promise<Description>;

/** Describes a grid's stored results. Each pair of recipes is read once. */
export function resultDescriber(store: Store, grid: GridRecord): ResultDescriber {
  const describers = new Map<string, Promise<Describer>>();
  return async (model, spectrumRecipe) => {
    const key = `${model.recipe} ${spectrumRecipe}`;
    const describer = describers.get(key) ?? describerOf(store, grid, model, spectrumRecipe);
    describers.set(key, describer);
    return (await describer)(model.coords, model.keywords);
  };
}

async function describerOf(store: Store, grid: GridRecord, model: DescribedModel, spectrumId?: string) {
  const recipe = await readRecipe(store, model.recipe);
  const spectrum = spectrumId === undefined ? undefined : await readRecipe(store, spectrumId);
  return (await loadEngine(recipe.engine)).describe({
    model: readable(store, recipe),
    spectrum: spectrum && {
      ...readable(store, spectrum),
      lineListName: await lineListName(store, grid, spectrum),
    },
    imported: model.imported,
  });
}

function readable(store: Store, { settings, files }: Recipe): DescribedRecipe {
  return {
    settings,
    async read(name) {
      const file = files.find((candidate) => candidate.name === name);
      return file && store.files.read(file).catch(unlessDamaged);
    },
  };
}

/** The grid file names the list of the grid's present recipe alone. */
async function lineListName(store: Store, grid: GridRecord, { physics }: Recipe) {
  if (grid.spectrum_recipe === null) return undefined;
  if ((await readRecipe(store, grid.spectrum_recipe)).physics !== physics) return undefined;
  return (await readRules(store, grid).catch(unlessDamaged))?.spec.spectrum?.linelist;
}

/** A damaged program or grid file costs the description a fact, and must not keep whole results from being read. */
function unlessDamaged(error: unknown): undefined {
  if (error instanceof DamagedFile) return undefined;
  throw error;
}
