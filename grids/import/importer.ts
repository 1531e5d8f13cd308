import { hostname } from "node:os";
import type { ModelImport } from "../../engines/model-import.js";
import { readRecipe } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import { keyOf, sha256 } from "../../shared/domain/digest.js";
import { ModelFile } from "../../shared/domain/model-result.js";
import type { Params } from "../../shared/domain/params.js";
import { isExcluded } from "../../shared/domain/point-rules.js";
import type { ModelRecord } from "../../shared/domain/records.js";
import { fedId, fedPoints, type GridRules } from "../../stages/grid/fed-points.js";
import { disablePoint } from "../feed/disable-point.js";
import type { FedPoint, Feed } from "../feed/feed.js";
import { fileNamed } from "../query.js";
import { type RecipeDraft, Registrar, saveRecipe } from "../submit/register.js";
import type { ReadModel } from "./import-read.js";

const MODELS_AT_ONCE = 50;
/** Abundances in a `.5` have seven digits, so imports that differ by less are at one point. */
const SAME_POINT_WITHIN = 1e-6;

type Outcome = "imported" | "unchanged" | "replaced" | { reason: string };

/** A grid's imported models, one at each set of parameters. Use it under a pin. */
export class Importer {
  private readonly registrar: Registrar;
  private readonly savedRecipes = new Set<string>();
  /** What this import has put at each set of parameters. */
  private readonly taken = new Map<string, { file: string; key: string }>();
  private readonly waiting: { point: FedPoint; replaces: ModelRecord | undefined }[] = [];

  constructor(
    private readonly store: Store,
    private readonly feed: Feed,
    private readonly modelImport: ModelImport,
    readonly rules: GridRules,
    private readonly confirmPin: () => Promise<void>,
  ) {
    this.registrar = new Registrar(store);
  }

  async put(read: ReadModel, replace: boolean): Promise<Outcome> {
    const { params, file, model } = read;
    if (isExcluded(this.rules.spec, params)) return { reason: `The grid's "exclude:" leaves it out.` };
    const recipe = await this.registrar.draft(this.feed.grid.engine, model, { family: model.family });
    // No computed model has such a key, so an import is never reused as the result of a computation.
    const key = keyOf("imported", recipe.physics, read.coords, sha256(read.atmosphere));
    const twin = this.taken.get(keyOf(params));
    if (twin?.key === key) return "unchanged";
    if (twin) {
      const reason = `${twin.file} is another model at the same parameters, and was taken. To keep both, import this one under another grid name.`;
      return { reason };
    }
    const before = await this.importedAt(read);
    const outcome = before ? await this.compare(before, read, recipe, key, replace) : "imported";
    if (typeof outcome !== "string") return outcome;
    this.taken.set(keyOf(params), { file, key });
    if (outcome === "unchanged") return outcome;
    const point = await this.pointOf(read, recipe, key);
    this.waiting.push({ point, replaces: outcome === "replaced" ? before : undefined });
    if (this.waiting.length === MODELS_AT_ONCE) await this.flush();
    return outcome;
  }

  async close(): Promise<void> {
    await this.flush();
    await this.feed.close();
  }

  /** The earlier import at these parameters, or else of this very file, whose `.5` then gave other abundances. */
  private async importedAt({ params, atmosphere, file }: ReadModel): Promise<ModelRecord | undefined> {
    const near = { grid: this.feed.grid._id, "params.teff": params.teff, "params.logg": params.logg };
    const models = await this.store.models.find({ ...near, _is_enable: 1, imported: true }).toArray();
    const hash = sha256(atmosphere);
    return (
      models.find((model) => isSamePoint(model.params, params)) ??
      models.find((model) => model.imported_from === file && atmosphereHash(model) === hash)
    );
  }

  private async compare(
    before: ModelRecord,
    read: ReadModel,
    recipe: RecipeDraft,
    key: string,
    replace: boolean,
  ): Promise<Outcome> {
    if (before.key === key) {
      // An import that was cut short may have stored the model and not its point.
      return (await this.store.points.findOne({ _id: before._id, _is_enable: 1 })) ? "unchanged" : "imported";
    }
    if (replace) return "replaced";
    if (atmosphereHash(before) === sha256(read.atmosphere)) {
      if (!isSamePoint(before.params, read.params)) return "replaced";
      const { settings, physics } = await readRecipe(this.store, before.recipe);
      const { missingFiles } = this.modelImport;
      const gained = missingFiles(settings).length - missingFiles(read.model.settings).length;
      if (gained > 0) return "replaced";
      if (gained < 0 || physics === recipe.physics) return "unchanged";
    }
    const reason = `The grid has another model at the same parameters, from ${before.imported_from}. Use --replace, or another grid name.`;
    return { reason };
  }

  private async pointOf(read: ReadModel, recipe: RecipeDraft, key: string): Promise<FedPoint> {
    const { params, file, model } = read;
    if (!this.savedRecipes.has(recipe._id)) {
      const stored = await this.registrar.storeFilesOf(recipe);
      await this.confirmPin();
      await saveRecipe(this.store, stored, this.feed.grid._id);
      this.savedRecipes.add(recipe._id);
    }
    return {
      params,
      origin: file,
      model: {
        imported: true,
        imported_from: file,
        key,
        coords: read.coords,
        family: model.family,
        engine: recipe.engine,
        recipe: recipe._id,
        runtime: recipe.runtime,
        node: hostname(),
        cpu_s: 0,
        finished_at: new Date(),
        files: await this.registrar.storeFiles({
          ...read.inputFiles,
          [ModelFile.Atmosphere]: read.atmosphere,
        }),
        user_keywords: {},
        keywords: read.keywords,
        attempts: [],
        seeds: [],
        history: [],
        flux_error: null,
        convective: false,
      },
    };
  }

  private async flush(): Promise<void> {
    const batch = this.waiting.splice(0);
    await this.confirmPin();
    for (const { replaces } of batch) if (replaces) await this.retire(replaces);
    await this.feed.add(batch.map(({ point }) => point));
  }

  private async retire(model: ModelRecord): Promise<void> {
    await fedPoints(this.store).deleteOne({ _id: fedId(this.feed.grid, model.key) });
    await disablePoint(this.store, model);
  }
}

function atmosphereHash({ files }: ModelRecord): string {
  return fileNamed(files, ModelFile.Atmosphere).sha256;
}

function isSamePoint(a: Params, b: Params): boolean {
  return Object.keys({ ...a, ...b }).every(
    (axis) => Math.abs(Number(a[axis]) - Number(b[axis])) <= SAME_POINT_WITHIN,
  );
}
