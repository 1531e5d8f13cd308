import { localInputs, readGridFile } from "../catalog/check.js";
import { prepareSubmission, type Submission } from "../catalog/submit.js";
import { readSettings } from "../shared/settings.js";

/** Reads and checks a grid file on this machine. */
export async function readSubmission(path: string): Promise<Submission> {
  const { tlusty } = readSettings();
  return prepareSubmission(await readGridFile(path), path, localInputs(path, tlusty), tlusty);
}
