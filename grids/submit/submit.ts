import type { InputFiles } from "../../engines/engine.js";
import { engineWith } from "../../engines/registry.js";
import { nextRevision } from "../../shared/db/format.js";
import { insertNew } from "../../shared/db/insert-new.js";
import type { Store } from "../../shared/db/store.js";
import { keyOf } from "../../shared/domain/digest.js";
import { GridFile, GridState, type Recipe } from "../../shared/domain/records.js";
import { FileCache } from "../../shared/files/file-cache.js";
import { withPin } from "../../shared/files/pins.js";
import { newChannel } from "../../shared/queue/channel.js";
import { withNextRecipe } from "../../shared/queue/reopen.js";
import { settleFed } from "../../stages/grid/fed-points.js";
import { purgeGrid } from "../control/delete.js";
import { checkFedPoints, intakeOf } from "../feed/feed-rules.js";
import { type CheckedGrid, checkGrid } from "./check.js";
import { Registrar, saveRecipe, saveRuntime } from "./register.js";

export interface Submission {
  text: string;
  fileName: string;
  inputs: InputFiles;
  checked: CheckedGrid;
  /** The installation to register, by relative name and local path. Without it the registered one serves. */
  installation?: Record<string, string> | undefined;
}

export interface Submitted {
  grid: string;
  points: number;
  change: "new" | "changed" | "unchanged";
  paused: boolean;
}

/** Does all of a submission that needs no server, so that a mistake is reported before one is started. */
export async function prepareSubmission(
  text: string,
  fileName: string,
  inputs: InputFiles,
  tlustyDir: string | undefined,
): Promise<Submission> {
  const checked = await checkGrid(text, fileName, inputs);
  const installation = tlustyDir ? await checked.engine.installation?.list(tlustyDir) : undefined;
  return { text, fileName, inputs, checked, installation };
}

/** Hands a grid to the pipeline. Under a name that exists it replaces that grid, keeping what is still wanted. */
export async function submitGrid(store: Store, submission: Submission): Promise<Submitted> {
  const checked = await withRuntime(store, submission);
  const { spec, prepared } = checked;
  const { name, engine, priority, ...content } = spec;
  const deleted = await store.grids.findOne({ _id: name, _is_enable: 0 });
  if (deleted) await purgeGrid(store, name, deleted.revision);

  return withPin(store, async (confirmPin) => {
    const registrar = new Registrar(store);
    const runtime = submission.installation && (await registrar.files(submission.installation));
    const { family, defaults } = prepared.model;
    const { start, time_limit_s } = spec.model;
    const model = await registrar.recipe(engine, prepared.model, { family, defaults, start, time_limit_s });
    const spectrum =
      prepared.spectrum && (await registrar.recipe(engine, prepared.spectrum, { time_limit_s }));
    const spec_key = keyOf(content, model._id, spectrum?._id);
    await confirmPin();
    if (runtime) await saveRuntime(store, engine, runtime);
    for (const recipe of [model, spectrum ?? []].flat()) await saveRecipe(store, recipe, name);

    const before = await store.grids.findOne({ _id: name, _is_enable: 1 });
    const unchanged = before?.spec_key === spec_key;
    if (!unchanged) {
      const intake = intakeOf(checked);
      if (before?.fed) await checkFedPoints(store, before, spec, intake, submission.fileName);
      const revision = await nextRevision(store.db);
      const files = {
        [GridFile.Source]: Buffer.from(submission.text),
        [GridFile.Spec]: Buffer.from(JSON.stringify(spec)),
      };
      const expansion = await registrar.recipe(engine, {
        settings: { revision, intake },
        files,
        memoryMb: 0,
      });
      await confirmPin();
      await saveRecipe(store, expansion, name);
      await writeGrid(store, checked, { revision, spec_key }, { expansion, model, spectrum });
    }
    await store.grids.updateOne({ _id: name }, { $set: { priority } });
    await store.grids.updateOne(
      { _id: name, state: GridState.Stopped },
      { $set: { state: GridState.Active } },
    );
    store.streams.notifier.notify("ready:grid", "ready:model", "ready:spectrum", "progress");
    const points = before?.fed ? await settleFed(store, name, { force: !unchanged }) : undefined;
    const change = unchanged ? "unchanged" : before ? "changed" : "new";
    return {
      grid: name,
      points: points ?? checked.points,
      change,
      paused: before?.state === GridState.Paused,
    };
  });
}

/** A TLUSTY grid that came with no installation is checked again, against the registered one. */
async function withRuntime(
  store: Store,
  { text, fileName, inputs, checked, installation }: Submission,
): Promise<CheckedGrid> {
  if (!checked.engine.installation || installation) return checked;
  return checkGrid(text, fileName, { locate: inputs.locate, installed: await registeredFiles(store) });
}

/** Finds the files of the installation that was registered last. */
export async function registeredFiles(store: Store): Promise<InputFiles["installed"]> {
  const { name, installation } = await engineWith("installation");
  const runtime = await store.runtimes.findOne({ _id: name });
  if (!runtime) await installation.list(undefined); // Throws the directions for getting one.
  const cache = new FileCache(store.settings.home, (file) => store.files.stream(file));
  return async (name: string) => {
    const file = runtime?.files.find((candidate) => candidate.name === name);
    return file && cache.path(file);
  };
}

async function writeGrid(
  store: Store,
  { spec, axes, points }: CheckedGrid,
  { revision, spec_key }: { revision: number; spec_key: string },
  recipes: { expansion: Recipe; model: Recipe; spectrum: Recipe | undefined },
): Promise<void> {
  const fields = {
    revision,
    spec_key,
    axes,
    points,
    engine: spec.engine,
    priority: spec.priority,
    model_recipe: recipes.model._id,
    spectrum_recipe: recipes.spectrum?._id ?? null,
    submitted_at: new Date(),
  };
  const taken = await insertNew(store.grids, [
    {
      _id: spec.name,
      rec_id: spec.name,
      grid: spec.name,
      _is_enable: 1,
      state: GridState.Active,
      order: 0,
      first_revision: revision,
      ...newChannel(recipes.expansion._id),
      ...fields,
    },
  ]);
  if (taken.length === 0) return;
  // Of two submissions at once the later stands. A deletion that came between wins over both.
  await store.grids.updateOne(
    { _id: spec.name, _is_enable: 1, revision: { $lt: revision } },
    withNextRecipe(recipes.expansion._id, fields),
  );
}
