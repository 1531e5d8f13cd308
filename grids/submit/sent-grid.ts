import { posix } from "node:path";
import pMap from "p-map";
import { z } from "zod";
import type { InputFiles } from "../../engines/engine.js";
import { engineWith, loadEngine } from "../../engines/registry.js";
import { sha256Schema } from "../../shared/api/schemas.js";
import type { Store } from "../../shared/db/store.js";
import { InputError } from "../../shared/runtime/errors.js";
import { parseGridFile } from "../file/grid-file.js";
import { Attachments } from "./attachments.js";
import { checkParsed, noting } from "./check.js";
import { currentRevision } from "./revisions.js";
import { type InstalledFiles, latestInstallation, lookUpIn, ownInstallation } from "./stored-installation.js";
import type { Submission } from "./submit.js";
import type { Uploads } from "./uploads.js";

const { installation: INSTALLATION } = await engineWith("installation");

const installedNameSchema = z
  .string()
  .max(200)
  .refine(INSTALLATION.mayHold, { error: `an installation holds ${INSTALLATION.layout}` });

/** A grid file that comes from another machine, with the hashes of what it reads. */
export const sentGridSchema = z.strictObject({
  text: z.string().describe("The grid file."),
  file_name: z.string().max(1000).default("grid.yaml").describe("What messages call it."),
  files: z
    .record(z.string().max(1000), sha256Schema)
    .default({})
    .describe("The upload that stands for each file name in the grid or in its templates."),
  attachments: z
    .record(z.string().max(1000), sha256Schema)
    .default({})
    .describe(
      "Uploads by file name alone. Each stands for the path that ends in it, before `files`, and must be used.",
    ),
  edits: z
    .strictObject({ grid: z.string(), revision: z.number() })
    .optional()
    .describe("The revision that this file is an edit of. It is refused if that grid has another by now."),
  installation: z
    .record(installedNameSchema, sha256Schema)
    .refine(
      (files) => INSTALLATION.programs.every((name) => name in files),
      `it needs ${INSTALLATION.programs.join(" and ")}`,
    )
    .optional()
    .describe(
      "A TLUSTY installation. Without one, a grid keeps its own; a new grid takes the server's, or else the project's latest.",
    ),
});
export type SentGrid = z.input<typeof sentGridSchema>;

export const neededFileSchema = z.object({
  name: z.string(),
  from: z.enum(["attachments", "files", "installation"]),
});
export type NeededFile = z.infer<typeof neededFileSchema>;

/** Names that mean uploads and nothing else: none is ever used as a path. */
export function uploadedInputs(
  uploads: Uploads,
  files: Record<string, string>,
  attachments?: Attachments,
): InputFiles {
  const hashes = new Map(Object.entries(files).map(([name, hash]) => [posix.normalize(name), hash]));
  return {
    async locate(name) {
      const path = posix.normalize(name);
      const hash =
        attachments?.hashFor(path) ?? hashes.get(path) ?? /^sha256:([0-9a-f]{64})$/.exec(name)?.[1];
      return hash && uploads.path(hash, name);
    },
  };
}

/** Checks a grid that came from another machine, and says where each file that it reads comes from. */
export async function receiveGrid(
  store: Store,
  uploads: Uploads,
  {
    text,
    file_name,
    files,
    attachments: attached,
    edits,
    installation: sent,
  }: z.output<typeof sentGridSchema>,
): Promise<Submission & { files: NeededFile[] }> {
  const attachments = new Attachments(attached);
  const inputs = uploadedInputs(uploads, files, attachments);
  const parsed = parseGridFile(text, file_name);
  if (edits?.grid === parsed.spec.name) await refuseStaleEdit(store, edits.grid, edits.revision);
  const needsPrograms = (await loadEngine(parsed.spec.engine)).installation !== undefined;
  const installation = needsPrograms
    ? await installationFor(store, uploads, parsed.spec.name, sent)
    : undefined;
  const installed: Record<string, string> = {};
  if (installation) inputs.installed = noting(installed, lookUpIn(store, installation));
  const checked = await checkParsed(parsed, inputs);
  attachments.refuseUnused();
  const own = new Set(Object.keys(checked.inputFiles).map((name) => posix.normalize(name)));
  const needed = [
    ...[...own].map(
      (name): NeededFile => ({ name, from: attachments.standsFor(name) ? "attachments" : "files" }),
    ),
    ...Object.keys(installed).map((name): NeededFile => ({ name, from: "installation" })),
  ];
  return { text, fileName: file_name, inputs, checked, installation, files: needed };
}

async function refuseStaleEdit(store: Store, name: string, edited: number): Promise<void> {
  const grid = await store.grids.findOne({ _id: name, _is_enable: 1 });
  const current = grid && (await currentRevision(store, grid)).settings.revision;
  if (current === null || current === edited) return;
  throw new InputError(
    `The grid "${name}" has been changed since this edit began, from revision ${edited} to ${current}, and submitting would undo that. Copy your changes, discard them, and edit the current file.`,
  );
}

/** The server's own installation is not the sender's choice, so a grid that has programs keeps them. */
async function installationFor(
  store: Store,
  uploads: Uploads,
  grid: string,
  sent: Record<string, string> | undefined,
): Promise<InstalledFiles | undefined> {
  const locate = async ([name, hash]: [string, string]) => [name, await uploads.path(hash, name)] as const;
  if (sent) return Object.fromEntries(await pMap(Object.entries(sent), locate, { concurrency: 8 }));
  const { tlusty } = store.settings;
  return (
    (await ownInstallation(store, grid)) ?? (tlusty ? INSTALLATION.list(tlusty) : latestInstallation(store))
  );
}
