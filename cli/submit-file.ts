import { applyPlan } from "../grids/submit/apply-plan.js";
import type { Submitted } from "../grids/submit/change-schema.js";
import { planSubmission, prepareLocalFile, type Submission } from "../grids/submit/submit.js";
import { tryPrograms } from "../grids/submit/try-programs.js";
import type { Store } from "../shared/db/store.js";
import { readSettings } from "../shared/runtime/settings.js";
import type { YesFlag } from "./confirm.js";
import { interruptSignal } from "./interrupt.js";
import { reviewChanges } from "./review-changes.js";
import { printWarnings } from "./warnings.js";

/** Reads and checks a grid file on this machine. */
export async function readSubmission(path: string): Promise<Submission> {
  const submission = await prepareLocalFile(path, readSettings().tlusty);
  printWarnings(submission.checked.warnings);
  return submission;
}

/** Tries the programs, shows what will change, and submits. */
export async function reviewAndSubmit(
  store: Store,
  submission: Submission,
  flags: YesFlag,
): Promise<Submitted> {
  const plan = await planSubmission(store, submission);
  if (plan.change !== "unchanged")
    printWarnings(await tryPrograms(plan.checked, store.settings, interruptSignal()));
  await reviewChanges(plan.checked.spec.name, plan, flags);
  return applyPlan(store, plan);
}
