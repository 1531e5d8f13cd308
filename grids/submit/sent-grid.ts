import { posix } from "node:path";
import pMap from "p-map";
import { z } from "zod";
import type { InputFiles } from "../../engines/engine.js";
import { engineWith, loadEngine } from "../../engines/registry.js";
import { sha256Schema } from "../../shared/api/schemas.js";
import type { Store } from "../../shared/db/store.js";
import { parseGridFile } from "../file/grid-file.js";
import { checkParsed } from "./check.js";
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

/** Names that mean uploads and nothing else: none is ever used as a path. */
export function uploadedInputs(uploads: Uploads, files: Record<string, string>): InputFiles {
  const hashes = new Map(Object.entries(files).map(([name, hash]) => [posix.normalize(name), hash]));
  return {
    async locate(name) {
      const hash = hashes.get(posix.normalize(name)) ?? /^sha256:([0-9a-f]{64})$/.exec(name)?.[1];
      return hash && uploads.path(hash, name);
    },
  };
}

/** Checks a grid that came from another machine. */
export async function receiveGrid(
  store: Store,
  uploads: Uploads,
  { text, file_name, files, installation: sent }: z.output<typeof sentGridSchema>,
): Promise<Submission> {
  const inputs = uploadedInputs(uploads, files);
  const parsed = parseGridFile(text, file_name);
  const needsPrograms = (await loadEngine(parsed.spec.engine)).installation !== undefined;
  const installation = needsPrograms
    ? await installationFor(store, uploads, parsed.spec.name, sent)
    : undefined;
  if (installation) inputs.installed = lookUpIn(store, installation);
  return { text, fileName: file_name, inputs, checked: await checkParsed(parsed, inputs), installation };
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
