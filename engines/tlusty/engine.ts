import type { Engine } from "../engine.js";
import { whyBeyondEddington } from "../physics/eddington.js";
import { describe } from "./describe.js";
import { gridSupport } from "./grid-support.js";
import { prepareModel, whyModelOutdated } from "./prepare-model.js";
import { runStep } from "./run/run-step.js";
import { Solver } from "./solve/solver.js";
import { whySpectrumOutdated } from "./synspec/outdated.js";
import { prepareSpectrumOf, synthesizeFromModel } from "./synspec/spectrum-of-model.js";

/** The user's own TLUSTY and SYNSPEC. */
export const engine: Engine = {
  ...gridSupport,
  async prepare(grid, bounds, inputs) {
    const model = await prepareModel(grid, bounds, inputs);
    return {
      model,
      ...(grid.spectrum && { spectrum: await prepareSpectrumOf(model, grid, bounds, inputs) }),
    };
  },
  describe,
  whyImpossible: whyBeyondEddington,
  solve: (request, context) => new Solver(request, context, runStep).solve(),
  whyOutdated: (model, spectrum) =>
    [whyModelOutdated(model), spectrum && whySpectrumOutdated(spectrum)].filter(Boolean).join(" ") ||
    undefined,
  synthesize: synthesizeFromModel,
};
