import type { InputFiles } from "../../engines/engine.js";
import { engineWith } from "../../engines/registry.js";
import { readRecipe } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import type { FileRef } from "../../shared/domain/records.js";
import { FileCache } from "../../shared/files/file-cache.js";
import { lastInstallation } from "./revisions.js";

/** The files of an installation by relative name: each a local path, or stored. */
export type InstalledFiles = Record<string, string | FileRef>;

/** The programs and data that a grid was last submitted with. Undefined if there is no such grid, or it has none. */
export async function ownInstallation(store: Store, name: string): Promise<InstalledFiles | undefined> {
  const grid = await store.grids.findOne({ _id: name, _is_enable: 1 });
  if (!grid) return undefined;
  const saved = await lastInstallation(store, grid);
  if (saved) return byName(saved.files);
  // Version 0.1 kept only the files that a grid reads. Any others come from the project's last installation.
  const { installation } = await engineWith("installation");
  const ids = [grid.model_recipe, grid.spectrum_recipe].filter((id) => id !== null);
  const recipes = await Promise.all(ids.map((id) => readRecipe(store, id)));
  const own = recipes.flatMap(({ files }) => files).filter((file) => installation.mayHold(file.name));
  return own.length > 0 ? { ...(await latestInstallation(store)), ...byName(own) } : undefined;
}

/** The installation that was last given with any grid of the project. */
export async function latestInstallation(store: Store): Promise<InstalledFiles | undefined> {
  const runtime = await store.runtimes.findOne({ _id: (await engineWith("installation")).name });
  return runtime ? byName(runtime.files) : undefined;
}

export function lookUpIn(store: Store, files: InstalledFiles): NonNullable<InputFiles["installed"]> {
  const cache = new FileCache(store.settings.home, (file) => store.files.stream(file));
  return async (name) => {
    const file = Object.hasOwn(files, name) ? files[name] : undefined;
    return typeof file === "object" ? cache.path(file) : file;
  };
}

/** The grid's own installation, or else the project's latest. With neither, it throws the directions for getting one. */
export async function storedInstallation(store: Store, grid: string): Promise<InstalledFiles> {
  return (
    (await ownInstallation(store, grid)) ??
    (await latestInstallation(store)) ??
    (await engineWith("installation")).installation.list(undefined)
  );
}

function byName(files: FileRef[]): InstalledFiles {
  return Object.fromEntries(files.map((file) => [file.name, file]));
}
