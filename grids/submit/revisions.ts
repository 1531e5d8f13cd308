/*
 * Each saved revision is a recipe of the grid's own. Its files are the grid file and its parsed form, and its
 * settings name the recipes of its models, spectra, installation and input files. Recipes last as long as their grid.
 */
import { posix } from "node:path";
import { z } from "zod";
import { engineWith } from "../../engines/registry.js";
import { readRecipe } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import { keyOf } from "../../shared/domain/digest.js";
import { intakeSchema } from "../../shared/domain/point-rules.js";
import {
  type FileRef,
  GridFile,
  type GridRecord,
  type Recipe,
  recipeSchema,
} from "../../shared/domain/records.js";
import { NotFoundError } from "../../shared/runtime/errors.js";
import { fileNamed, findGrid } from "../query.js";
import { changesSchema } from "./change-schema.js";
import type { GridDefinition } from "./definition.js";
import { draftOf } from "./register.js";

const revisionSettingsSchema = z.object({
  revision: z.number(),
  intake: intakeSchema,
  submitted_at: z.iso.datetime(),
  model_recipe: z.string(),
  spectrum_recipe: z.string().nullable(),
  installation_recipe: z.string().nullable(),
  inputs_recipe: z.string().nullable().default(null),
  changes: changesSchema.nullable(),
});
export type RevisionSettings = z.infer<typeof revisionSettingsSchema>;
export type SavedRevision = Recipe & { settings: RevisionSettings };

export const revisionSchema = z.object({
  revision: z.number().describe("It rises with each submission to any grid of the project."),
  submitted_at: z.iso.datetime(),
  current: z.boolean(),
  points: z.number().describe("Those of the grid file, without fed or imported ones."),
  changes: changesSchema.nullable().describe("What it changed; null if version 0.1 submitted it."),
});
export type Revision = z.infer<typeof revisionSchema>;

/** Oldest first. */
export async function listRevisions(store: Store, name: string): Promise<Revision[]> {
  const grid = await findGrid(store, name);
  const current = await currentRevision(store, grid);
  const earlier = await store.recipes
    .find({
      ...revisionsOf(grid),
      "settings.revision": { $gte: grid.first_revision, $lt: current.settings.revision },
    })
    .sort({ "settings.revision": 1 })
    .toArray();
  return [...earlier.map(parseRevision), current].map(({ settings }) => ({
    revision: settings.revision,
    submitted_at: settings.submitted_at,
    current: settings.revision === current.settings.revision,
    points: settings.intake.points,
    changes: settings.changes,
  }));
}

export async function currentRevision(store: Store, grid: GridRecord): Promise<SavedRevision> {
  if (grid.source_recipe) return parseRevision(await readRecipe(store, grid.source_recipe));
  // Version 0.1 kept these facts only on the grid's record. The next submission saves this recipe.
  const recipe = await readRecipe(store, z.string().parse(grid.next_recipe));
  const { model_recipe, spectrum_recipe } = grid;
  const known = { model_recipe, spectrum_recipe, submitted_at: grid.submitted_at.toISOString() };
  const settings = { ...recipe.settings, ...known, installation_recipe: null, changes: null };
  return parseRevision({ ...recipe, _id: keyOf(recipe._id, settings), settings });
}

/** Without a number, the current one. */
export async function findRevision(store: Store, name: string, revision?: number): Promise<SavedRevision> {
  const grid = await findGrid(store, name);
  const current = await currentRevision(store, grid);
  if (revision === undefined || revision === current.settings.revision) return current;
  const found =
    revision >= grid.first_revision &&
    (await store.recipes.findOne({ ...revisionsOf(grid), "settings.revision": revision }));
  if (found) return parseRevision(found);
  const numbers = (await listRevisions(store, name)).map((each) => each.revision).slice(-20);
  throw new NotFoundError(
    `The grid "${grid._id}" has no revision ${revision}. Its latest are ${numbers.join(", ")}.`,
  );
}

/** The recipe of the programs and data that the grid was last given, if one is saved. */
export async function lastInstallation(store: Store, grid: GridRecord): Promise<Recipe | undefined> {
  const found = await store.recipes.findOne(
    {
      grids: grid._id,
      "settings.revision": { $gte: grid.first_revision },
      "settings.installation_recipe": { $type: "string" },
    },
    { sort: { "settings.revision": -1 } },
  );
  const id = found && parseRevision(found).settings.installation_recipe;
  return id ? readRecipe(store, id) : undefined;
}

export async function gridFileAt(store: Store, name: string, revision?: number): Promise<string> {
  return gridFileOf(store, await findRevision(store, name, revision));
}

export const gridInputsSchema = z.object({
  revision: z.number(),
  text: z.string().describe("The grid file."),
  files: z
    .record(z.string(), z.string())
    .describe("The hash of each stored file that it names, as a submission takes them."),
});
export type GridInputs = z.infer<typeof gridInputsSchema>;

/** What an edit of a grid starts from. */
export async function currentInputs(store: Store, name: string): Promise<GridInputs> {
  const saved = await findRevision(store, name);
  const { revision, inputs_recipe } = saved.settings;
  const files =
    inputs_recipe === null
      ? await keptLineList(store, saved)
      : (await readRecipe(store, inputs_recipe)).files;
  const hashes = files.map((file) => [posix.normalize(file.name), file.sha256]);
  return { revision, text: await gridFileOf(store, saved), files: Object.fromEntries(hashes) };
}

/** Version 0.1 kept no input files but the line list: the one file of a spectrum's recipe that no installation has. */
async function keptLineList(store: Store, saved: SavedRevision): Promise<FileRef[]> {
  const { spec, spectrum } = await definitionOf(store, saved);
  const name = spec.spectrum?.linelist;
  if (name === undefined || !spectrum) return [];
  const { installation } = await engineWith("installation");
  const list = (await readRecipe(store, spectrum._id)).files.find((file) => !installation.mayHold(file.name));
  return list ? [{ ...list, name }] : [];
}

async function gridFileOf(store: Store, { files }: SavedRevision): Promise<string> {
  return (await store.files.read(fileNamed(files, GridFile.Source))).toString();
}

export async function definitionOf(store: Store, saved: SavedRevision): Promise<GridDefinition> {
  const { intake, model_recipe, spectrum_recipe, installation_recipe, inputs_recipe } = saved.settings;
  const draft = async (id: string) => draftOf(await readRecipe(store, id));
  return {
    text: await gridFileOf(store, saved),
    spec: JSON.parse((await store.files.read(fileNamed(saved.files, GridFile.Spec))).toString()),
    intake,
    model: await draft(model_recipe),
    spectrum: spectrum_recipe === null ? undefined : await draft(spectrum_recipe),
    installation: installation_recipe === null ? undefined : await draft(installation_recipe),
    inputs: inputs_recipe === null ? undefined : await draft(inputs_recipe),
  };
}

function revisionsOf({ _id }: GridRecord) {
  return { grids: _id, "settings.model_recipe": { $exists: true } };
}

function parseRevision(recipe: Recipe): SavedRevision {
  return { ...recipeSchema.parse(recipe), settings: revisionSettingsSchema.parse(recipe.settings) };
}
