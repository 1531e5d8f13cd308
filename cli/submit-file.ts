import { localInputs, readGridFile } from "../grids/submit/check.js";
import { prepareSubmission, type Submission } from "../grids/submit/submit.js";
import { readSettings } from "../shared/runtime/settings.js";
import { printWarnings } from "./warnings.js";

/** Reads and checks a grid file on this machine. */
export async function readSubmission(path: string): Promise<Submission> {
  const { tlusty } = readSettings();
  const submission = await prepareSubmission(
    await readGridFile(path),
    path,
    localInputs(path, tlusty),
    tlusty,
  );
  printWarnings(submission.checked.warnings);
  return submission;
}
