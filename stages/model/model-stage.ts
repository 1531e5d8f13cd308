import { zipSync } from "fflate";
import { loadEngine } from "../../engines/registry.js";
import { type Attempt, ModelFile, type ModelResult } from "../../shared/model-result.js";
import type { PointRecord } from "../../shared/records.js";
import type { OutputFile, Stage } from "../stage.js";

export const modelStage: Stage<PointRecord> = async ({ record, recipe, context, node }) => {
  const engine = await loadEngine(recipe.engine);
  const attempts: Attempt[] = [];
  const files: OutputFile[] = [];
  const impossible = engine.whyImpossible(record.coords);
  if (impossible)
    return { data: { attempts }, cpu_s: 0, files, failure: { kind: "eddington", reason: impossible } };
  const chain = engine.chain(recipe.settings);
  let start: Uint8Array | undefined;
  let cpu_s = 0;
  for (const step of chain) {
    const request = { params: record.coords, step, start, userKeywords: record.user_keywords };
    const result = await engine.runStep(request, context);
    context.signal.throwIfAborted();
    const { verdict, keywords, history, atmosphere } = result;
    const last = step === chain.at(-1);
    const scene = last || !verdict.converged ? `${attempts.length + 1}-${step.name}.zip` : undefined;
    if (scene) files.push({ name: scene, content: zipSync(result.scene) });
    cpu_s += result.cpuS;
    attempts.push({
      step: step.name,
      params: record.coords,
      start: start ? "the step before" : "a grey atmosphere",
      seeds: [],
      keywords,
      verdict,
      history,
      flux_error: result.fluxError,
      cpu_s: result.cpuS,
      wall_s: result.wallS,
      node,
      ...(scene && { scene }),
    });
    if (!verdict.converged && (last || !atmosphere)) {
      return { data: { attempts }, cpu_s, files, failure: { kind: verdict.symptom, reason: verdict.reason } };
    }
    start = atmosphere;
    if (last && atmosphere) {
      const { fluxError: flux_error, convective } = result;
      const data: ModelResult = { attempts, seeds: [], keywords, history, flux_error, convective };
      files.push({ name: ModelFile.Atmosphere, content: atmosphere });
      return { data, cpu_s, files };
    }
  }
  throw new Error("The chain has no steps.");
};
