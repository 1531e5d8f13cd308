import type { Verdict } from "../../shared/domain/model-result.js";
import type { Engine, RunContext } from "../engine.js";
import { whyBeyondEddington } from "../physics/eddington.js";
import { describe } from "./describe.js";
import { gridSupport } from "./grid-support.js";
import { prepareGrid, spectrumSettingsSchema } from "./prepare.js";
import type { JudgedModel } from "./tasks.js";
import { runInThread } from "./thread-pool.js";

/** The built-in LTE atmospheres of hydrogen and helium. */
export const engine: Engine = {
  ...gridSupport,
  prepare: async (grid, bounds) => prepareGrid(grid, bounds),
  describe,
  whyImpossible: whyBeyondEddington,
  chain: () => [{ name: "lte", lte: true, lines: false, keywords: {} }],
  takesSeeds: false,

  async runStep({ params }, context) {
    const started = performance.now();
    const common = { keywords: {}, archive: {} };
    const reason = whyBeyondEddington(params);
    if (reason)
      return { ...common, ...noModel({ converged: false, symptom: "eddington", reason }), cpuS: 0, wallS: 0 };
    const { result, cpuS } = await runInThread("model", [params], withTimeLimit(context));
    const model = result ?? noModel(whyCutShort(context));
    return { ...common, ...model, cpuS, wallS: (performance.now() - started) / 1000 };
  },

  async synthesize({ params, atmosphere }, context) {
    const settings = spectrumSettingsSchema.parse(context.settings);
    const { result, cpuS } = await runInThread(
      "spectrum",
      [params, atmosphere, settings],
      withTimeLimit(context),
    );
    if (!result) return { cpuS, archive: {}, reason: whyCutShort(context).reason };
    if (!result.flux.every(Number.isFinite))
      return { cpuS, archive: {}, reason: "The spectrum is not finite." };
    return { cpuS, archive: {}, spectrum: result, range: settings.range, medium: settings.medium };
  },
};

function withTimeLimit({ signal, timeLimitMs }: RunContext): AbortSignal {
  // No run takes as long as the longest delay that a timer can have.
  if (timeLimitMs === undefined || timeLimitMs >= 2 ** 31) return signal;
  return AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeLimitMs))]);
}

function whyCutShort({ signal }: RunContext) {
  return signal.aborted
    ? ({ converged: false, symptom: "interrupted", reason: "The run was interrupted." } as const)
    : ({ converged: false, symptom: "time_limit", reason: "The run reached model.time_limit_s." } as const);
}

function noModel(verdict: Verdict): JudgedModel {
  return { verdict, history: [], fluxError: null, convective: false };
}
