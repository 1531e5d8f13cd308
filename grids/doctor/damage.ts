import { createReadStream } from "node:fs";
import { join } from "node:path";
import type { Document } from "mongodb";
import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import { sha256OfFile } from "../../shared/domain/digest.js";
import { ModelFile } from "../../shared/domain/model-result.js";
import { formatParams, type Params } from "../../shared/domain/params.js";
import { type FileRef, SpectrumFile } from "../../shared/domain/records.js";
import { STAGE_COLLECTIONS, STAGES } from "../../shared/domain/stages.js";
import { FileCache } from "../../shared/files/file-cache.js";
import { IS } from "../../shared/queue/channel.js";
import { dropProgress } from "../../shared/queue/renew.js";
import { reopen } from "../../shared/queue/reopen.js";
import { groupBy, idsOf } from "../../shared/runtime/batches.js";
import { removeWithFiles } from "../control/delete.js";
import { BY_MEND, type Finding, some } from "./finding.js";

/** A damaged file, and the first record that was found to name it. */
export interface Damage {
  file: FileRef;
  collection: string;
  field: string;
  grids: (string | null)[];
  params?: Params;
  imported?: boolean;
}

export const ADVICE = {
  copy: `This machine has a sound copy, which ${BY_MEND} puts back.`,
  resubmit: `Run ${BY_MEND} here, then submit the grid again, with TLUSTY set if it uses TLUSTY. That restores the file and computes nothing twice.`,
  recompute: `${BY_MEND} removes the result from every grid that shares it, and has it computed again.`,
  reimport: "The result was imported and cannot be computed here. Delete its grid, and import it again.",
  log: `The result itself is sound. ${BY_MEND} drops this file of logs from it.`,
  checkpoint: `${BY_MEND} drops the unfinished or failed attempts that it belongs to.`,
};

/** Says how each damaged file can be mended. */
export async function diagnose(store: Store, damages: Damage[]): Promise<Finding[]> {
  const cases = [];
  for (const damage of damages) cases.push({ damage, ...(await remedyFor(store, damage)) });
  return [...groupBy(cases, ({ remedy }) => remedy)].map(([remedy, group]) => ({
    level: "fault",
    problem: `A stored file is damaged: ${some(group.map(({ damage }) => describe(damage)))}.`,
    advice: ADVICE[remedy],
    mend:
      group[0].mend &&
      (async () => {
        for (const { mend } of group) await mend?.();
      }),
  }));
}

function describe({ file, grids, params }: Damage): string {
  const owner = grids.filter(Boolean).join(", ") || "the registered installation";
  return `${file.name} of ${owner}${params ? ` at ${formatParams(params)}` : ""}`;
}

async function remedyFor(
  store: Store,
  { file, collection, field, imported }: Damage,
): Promise<{ remedy: keyof typeof ADVICE; mend?: Finding["mend"] }> {
  const naming = { [`${field}.id`]: file.id };
  const stage = STAGES.find((each) => STAGE_COLLECTIONS[each].queue === collection);
  if (stage && field !== "files")
    return { remedy: "checkpoint", mend: () => dropProgress(store.queues[stage], naming) };
  if (collection === "recipes" || collection === "runtimes") {
    const copy = await localCopy(store, file);
    if (copy) return { remedy: "copy", mend: () => store.files.restore(file, createReadStream(copy)) };
    return { remedy: "resubmit", mend: () => awaitSubmission(store, file) };
  }
  if (file.name !== ModelFile.Atmosphere && file.name !== SpectrumFile.Spectrum)
    return { remedy: "log", mend: () => dropLog(store, collection, file) };
  if (imported && collection === store.models.collectionName) return { remedy: "reimport" };
  return {
    remedy: "recompute",
    mend: () => recompute(store, collection === store.models.collectionName ? "model" : "spectrum", naming),
  };
}

async function localCopy({ settings, files }: Store, file: FileRef): Promise<string | undefined> {
  const installed = settings.tlusty && join(settings.tlusty, file.name);
  if (installed && (await sha256OfFile(installed).catch(() => "")) === file.sha256) return installed;
  return new FileCache(settings.home, (wanted) => files.stream(wanted)).existing(file);
}

/** The next submission then stores every file of the grid, even if nothing in it has changed. */
async function awaitSubmission(store: Store, file: FileRef): Promise<void> {
  const recipes = await store.recipes.distinct("_id", { "files.id": file.id });
  await store.grids.updateMany({ next_recipe: { $in: recipes } }, { $set: { spec_key: "" } });
}

async function dropLog(store: Store, collection: string, file: FileRef): Promise<void> {
  const results = store.db.collection<{ files: FileRef[] }>(collection);
  const naming = { "files.id": file.id };
  await store.files.markUnreferenced([file.id]);
  await results.updateMany(
    { ...naming, "attempts.scene": file.name },
    { $unset: { "attempts.$[run].scene": "" } },
    {
      arrayFilters: [{ "run.scene": file.name }],
    },
  );
  await results.updateMany(naming, { $pull: { files: { id: file.id } } });
  await store.files.markUnreferenced([file.id]);
}

/** Removes the results that match, and has them computed again. A model's spectra are removed with it. */
export async function recompute(store: Store, stage: "model" | "spectrum", filter: Document): Promise<void> {
  const collection = STAGE_COLLECTIONS[stage].output;
  const results = await store.db
    .collection<{ _id: string; grid: string }>(collection)
    .find(filter, { projection: { grid: 1 } })
    .toArray();
  const grids = [...new Set(results.map(({ grid }) => grid))];
  await removeWithFiles(store, collection, filter);
  for (const derived of stage === "model" ? [store.requests, store.spectra] : [])
    await removeWithFiles(store, derived.collectionName, { grid: { $in: grids }, model_id: idsOf(results) });
  await reopen(store.queues[stage], { _id: idsOf(results), ...IS.done, next_recipe: { $ne: null } });
  for (const grid of grids) await voidTally(store, grid);
}
