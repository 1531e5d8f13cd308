import { mkdir } from "node:fs/promises";
import { z } from "zod";
import type { InputFiles } from "../../engines/engine.js";
import { loadEngine } from "../../engines/registry.js";
import type { Store } from "../../shared/db/store.js";
import { gridNameSchema } from "../../shared/domain/grid-spec.js";
import { withPin } from "../../shared/files/pins.js";
import { IS } from "../../shared/queue/channel.js";
import { SKIP } from "../../shared/queue/close.js";
import { InputError } from "../../shared/runtime/errors.js";
import { readRules } from "../../stages/grid/fed-points.js";
import { Feed } from "../feed/feed.js";
import { localInputs } from "../submit/check.js";
import { lookUpIn, storedInstallation } from "../submit/stored-installation.js";
import { prepareSubmission, submitGrid } from "../submit/submit.js";
import { pairFiles, unusedFileSchema } from "./import-files.js";
import { type ReadModel, readModels } from "./import-read.js";
import { Importer } from "./importer.js";

export const importReportSchema = z.object({
  grid: z.string(),
  /** Models that the grid did not have. */
  imported: z.number(),
  unchanged: z.number(),
  /** Models that took the place of an earlier import. */
  replaced: z.number(),
  refused: z.array(unusedFileSchema),
  /** What had to be assumed or is lacking, with the models that it holds for. */
  notes: z.array(z.object({ note: z.string(), files: z.array(z.string()) })),
});
export type ImportReport = z.infer<typeof importReportSchema>;

export interface ImportRequest {
  /** The grid is created if none has this name. */
  grid: string;
  /** The `.5`, `.7` and `.8` files among these are paired, gzipped or not. */
  names: string[];
  /** Finds the named files, and the keyword files and atoms that they mention. */
  inputs: InputFiles;
  /** Whether a model takes the place of another that was imported at the same parameters. */
  replace?: boolean | undefined;
  onProgress?: (done: number, total: number) => void;
}

/** Adds users' own models to a grid. A file that cannot be used is reported, and the others are still imported. */
export async function importModels(
  store: Store,
  request: ImportRequest,
  signal?: AbortSignal,
): Promise<ImportReport> {
  const { grid, replace = false, onProgress } = request;
  const mistake = gridNameSchema.safeParse(grid).error?.issues[0];
  if (mistake) throw new InputError(`${JSON.stringify(grid)} cannot name a grid: ${mistake.message}.`);
  const { pairs, refused } = pairFiles(request.names);
  const report: ImportReport = { grid, imported: 0, unchanged: 0, replaced: 0, refused, notes: [] };
  if (pairs.length === 0) return report;

  const { tlusty, scratch } = store.settings;
  const installed =
    request.inputs.installed ??
    localInputs("", tlusty).installed ??
    lookUpIn(store, await storedInstallation(store, grid));
  const notes = new Map<string, string[]>();
  await mkdir(scratch, { recursive: true });
  await withPin(store, async (confirmPin) => {
    // Opened with the first good model, so that a failed import leaves no empty grid.
    let importer: Importer | undefined;
    let done = 0;
    for await (const read of readModels(pairs, { locate: request.inputs.locate, installed }, scratch)) {
      if (signal?.aborted) break;
      onProgress?.(++done, pairs.length);
      if ("reason" in read) {
        refused.push(read);
        continue;
      }
      importer ??= await openImporter(store, grid, confirmPin);
      const outcome = await importer.put(read, replace);
      if (typeof outcome !== "string") {
        refused.push({ file: read.file, ...outcome });
        continue;
      }
      report[outcome]++;
      for (const note of notesOn(read, importer)) notes.set(note, [...(notes.get(note) ?? []), read.file]);
    }
    await importer?.close();
  });
  signal?.throwIfAborted();
  return { ...report, notes: [...notes].map(([note, files]) => ({ note, files })) };
}

function notesOn({ notes }: ReadModel, { rules }: Importer): string[] {
  if (rules.intake.points === 0) return notes;
  return [
    ...notes,
    "The grid has points of its own, which are still computed. Its counts and exports include the imported models too.",
  ];
}

async function openImporter(store: Store, name: string, confirmPin: () => Promise<void>): Promise<Importer> {
  if (!(await store.grids.findOne({ _id: name, _is_enable: 1 }))) await createGrid(store, name);
  const feed = await Feed.open(store, name);
  const { modelImport } = await loadEngine(feed.grid.engine);
  if (!modelImport) {
    throw new InputError(
      `The grid "${name}" uses the ${feed.grid.engine} engine, which takes no TLUSTY models. Import them under another name.`,
    );
  }
  return new Importer(store, feed, modelImport, await readRules(store, feed.grid), confirmPin);
}

async function createGrid(store: Store, name: string): Promise<void> {
  const { tlusty } = store.settings;
  const text = `name: ${JSON.stringify(name)}\npoints: []\n`;
  await submitGrid(store, await prepareSubmission(text, "--grid", localInputs("", tlusty), tlusty));
  // There is nothing to expand, so the grid need not wait for a worker.
  await store.grids.updateOne(
    { _id: name, ...IS.ready, points: 0, $expr: { $eq: ["$revision", "$first_revision"] } },
    SKIP,
  );
}
