import type { InputFiles } from "../../engines/engine.js";
import type { Store } from "../../shared/db/store.js";
import { applyPlan } from "./apply-plan.js";
import type { Submitted } from "./change-schema.js";
import { type CheckedGrid, checkGrid, localInputs, noting, readGridFile } from "./check.js";
import { defineGrid } from "./definition.js";
import { type Plan, planFor } from "./plan.js";
import { type InstalledFiles, lookUpIn, storedInstallation } from "./stored-installation.js";

export interface Submission {
  text: string;
  fileName: string;
  inputs: InputFiles;
  checked: CheckedGrid;
  /** The programs and data that it was checked against. Without them, stored ones are used. */
  installation?: InstalledFiles | undefined;
}

/** Does all of a submission that needs no server, so that a mistake is reported before one is started. */
export async function prepareSubmission(
  text: string,
  fileName: string,
  inputs: InputFiles,
  tlustyDir: string | undefined,
): Promise<Submission & { installation: Record<string, string> | undefined }> {
  // An installation's list leaves out large files, which count only if the grid reads them.
  const read: Record<string, string> = {};
  const installed = inputs.installed && { installed: noting(read, inputs.installed) };
  const checked = await checkGrid(text, fileName, { ...inputs, ...installed });
  const listed = tlustyDir ? await checked.engine.installation?.list(tlustyDir) : undefined;
  return { text, fileName, inputs, checked, installation: listed && { ...listed, ...read } };
}

/** The same for a grid file on this machine. */
export async function prepareLocalFile(path: string, tlustyDir: string | undefined) {
  return prepareSubmission(await readGridFile(path), path, localInputs(path, tlustyDir), tlustyDir);
}

/** A grid that comes without programs keeps its own. Only a new grid takes those that the project was last given. */
export async function planSubmission(
  store: Store,
  { text, fileName, inputs, checked, installation }: Submission,
): Promise<Plan & { checked: CheckedGrid }> {
  if (checked.engine.installation && !installation) {
    installation = await storedInstallation(store, checked.spec.name);
    checked = await checkGrid(text, fileName, { ...inputs, installed: lookUpIn(store, installation) });
  }
  const plan = await planFor(store, await defineGrid(store, text, checked, installation), fileName);
  const bringsInstallation = Object.values(installation ?? {}).some((file) => typeof file === "string");
  return { ...plan, checked, bringsInstallation };
}

export async function submitGrid(store: Store, submission: Submission): Promise<Submitted> {
  return applyPlan(store, await planSubmission(store, submission));
}
