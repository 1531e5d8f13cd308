/** A run with metals can outlast its worker. Its latest iteration is saved, and the next worker goes on from that. */
import type { Keywords } from "../../../shared/domain/grid-spec.js";
import { formatParams } from "../../../shared/domain/params.js";
import { keywordValue } from "../input/keywords.js";
import type { StepRequest } from "../run/run-step.js";
import type { Journal } from "./journal.js";

const SAVE_EVERY_MS = 30_000;
/** Enough to show whether the changes fall. */
const LEAST_ITERATIONS = 3;

/** The request that goes on from this run's saved iteration, if it has one, and that saves further ones. */
export async function resumable(
  name: string,
  request: StepRequest,
  given: Keywords,
  journal: Journal,
): Promise<StepRequest> {
  const { params, tuning } = request;
  const saved = journal.unfinished;
  const isSameRun = saved?.step === name && formatParams(saved.params) === formatParams(params);
  const done = isSameRun && journal.has("unfinished") ? saved.iteration : 0;
  let savedAtMs = performance.now();
  const onIteration: StepRequest["onIteration"] = async (history, latestModel) => {
    const model = performance.now() - savedAtMs >= SAVE_EVERY_MS && (await latestModel());
    if (!model) return;
    journal.unfinished = { step: name, params, iteration: done + history.length, change: history.at(-1)! };
    journal.keep("unfinished", model);
    await journal.save();
    savedAtMs = performance.now();
  };
  if (done === 0) return { ...request, onIteration };
  const NITER = Math.max(keywordValue({ ...tuning, ...given }, "NITER") - done, LEAST_ITERATIONS);
  return {
    ...request,
    onIteration,
    start: await journal.read("unfinished"),
    required: { ...request.required, NITER },
  };
}

export function forgetUnfinished(journal: Journal): void {
  journal.unfinished = undefined;
  journal.keep("unfinished", undefined);
}
