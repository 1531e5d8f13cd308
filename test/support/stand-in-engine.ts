import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { InputFiles } from "../../engines/engine.js";
import { engine } from "../../engines/tlusty/engine.js";
import { runStep as runTlusty, type StepRequest } from "../../engines/tlusty/run/run-step.js";
import { gridSpecSchema } from "../../shared/domain/grid-spec.js";

/** Files beside a grid in `folder`, and in an installation if there is one. */
export function inputFilesIn(folder: string, installation?: string): InputFiles {
  const finder = (root: string) => async (name: string) =>
    existsSync(resolve(root, name)) ? resolve(root, name) : undefined;
  return { locate: finder(folder), ...(installation && { installed: finder(installation) }) };
}

/** Prepares a grid for the TLUSTY engine, real or stand-in, and runs its steps in `folder`. */
export async function prepareIn(folder: string, installation: string | undefined, grid = {}, bounds = {}) {
  const spec = gridSpecSchema.parse({ name: "test", ...grid });
  const prepared = await engine.prepare(spec, bounds, inputFilesIn(folder, installation));
  const { model } = prepared;
  const { chain } = model.settings;
  const context = { scratch: folder, signal: new AbortController().signal, silenceMs: 600_000 };
  const runStep = (params, request: Partial<StepRequest> = {}, limits = {}) =>
    runTlusty(
      {
        params: { ...model.defaults, ...params },
        step: chain[0],
        userKeywords: spec.model.keywords,
        ...request,
      },
      { ...context, ...model, ...limits },
    );
  return {
    ...prepared,
    chain,
    runStep,
    async runChain(params) {
      let result = await runStep(params);
      for (const step of chain.slice(1)) result = await runStep(params, { step, start: result.atmosphere });
      return result;
    },
    synthesize: (params, atmosphere) =>
      engine.synthesize(
        { params: { ...model.defaults, ...params }, atmosphere, userKeywords: spec.model.keywords },
        { ...context, ...prepared.spectrum },
      ),
  };
}
