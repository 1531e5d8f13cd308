import { symlink } from "node:fs/promises";
import { join, relative } from "node:path";
import { assumptionsOf } from "../../grids/description-summary.js";
import { fileNamed } from "../../grids/query.js";
import { readRunArchive, writeInside } from "../../grids/status/run-archives.js";
import { readRecipe } from "../../shared/db/recipes.js";
import { ModelFile } from "../../shared/domain/model-result.js";
import type { ModelRecord } from "../../shared/domain/records.js";
import { writeFolder } from "../folder-index.js";
import type { ExportJob, Format } from "../format.js";
import { assumptionFacts, creatorFacts, factLine, pointFacts } from "../header.js";
import { axisValuesOf, inOrder } from "../selection.js";

/** An imported model has no run archive, and keeps these among its own files. */
const IMPORTED_INPUTS = ["input.5", "keywords"];
const DESCRIPTION = "description.txt";

/** Writes the program and the atoms of a recipe, and returns the paths for a model's folder to link to. */
async function writeRuntime({ store, path }: ExportJob, recipeId: string): Promise<Map<string, string>> {
  const { files, runtime } = await readRecipe(store, recipeId);
  const folder = join(path, `runtime-${runtime.slice(0, 12)}`);
  for (const file of files) await writeInside(folder, file.name, store.files.stream(file));
  return new Map(files.map(({ name }) => name.split("/")[0] ?? name).map((top) => [top, join(folder, top)]));
}

async function writeModel({ store }: ExportJob, folder: string, model: ModelRecord): Promise<void> {
  const archive = model.attempts.at(-1)?.scene;
  const inputs = archive ? await readRunArchive(store, fileNamed(model.files, archive)) : {};
  for (const [name, content] of Object.entries(inputs)) await writeInside(folder, name, content);
  // A worker names its files, so only those that we expect are written.
  const names: string[] = [ModelFile.Atmosphere, ...(model.imported ? IMPORTED_INPUTS : [])];
  for (const file of model.files.filter(({ name }) => names.includes(name))) {
    await writeInside(folder, file.name, store.files.stream(file));
  }
}

async function writeDescription({ grid, describer }: ExportJob, folder: string, model: ModelRecord) {
  const facts = [
    ...creatorFacts(grid._id, model.engine),
    ...pointFacts(axisValuesOf(grid, model), model),
    ...assumptionFacts(assumptionsOf(await describer.model(model))),
  ];
  await writeInside(folder, DESCRIPTION, Buffer.from(facts.map(factLine).join("")));
}

/** A folder per model: its `.7`, and the inputs of its final run, which `sh run.sh` repeats. */
export const tlusty: Format = {
  results: "models",
  // A model's folder may hold runs of the user's, and is never replaced.
  isEarlierExport: async () => false,
  write(job) {
    const runtimes = new Map<string, Map<string, string>>();
    const models = inOrder(job, job.store.models).map((record) => ({
      record,
      params: axisValuesOf(job.grid, record),
    }));
    return writeFolder(job, job.track(models), "", async (folder, { record }) => {
      await writeModel(job, folder, record);
      await writeDescription(job, folder, record);
      const links = runtimes.get(record.recipe) ?? (await writeRuntime(job, record.recipe));
      runtimes.set(record.recipe, links);
      for (const [name, target] of links) await symlink(relative(folder, target), join(folder, name));
    });
  },
};
