import { type Attempt, attemptSchema, ModelFile, type Verdict } from "../../shared/domain/model-result.js";
import type { RunContext, Solution, SolveRequest } from "../engine.js";
import { whyNotRadiative } from "../physics/convection.js";
import type { JudgedModel } from "./tasks.js";
import { runInThread } from "./thread-pool.js";
import { whyCutShort, withTimeLimit } from "./time-limit.js";

/** One run from a grey atmosphere, with nothing to fall back on. */
export async function solve(request: SolveRequest, context: RunContext): Promise<Solution> {
  const { params, progress } = request;
  const startMs = performance.now();
  const { result, cpuS } = await runInThread("model", [params], withTimeLimit(context));
  const verdict = result ? verdictOf(result, context) : whyCutShort(context);
  const outcome = {
    seeds: [],
    keywords: {},
    history: result?.history ?? [],
    flux_error: result?.fluxError ?? null,
  };
  const attempt: Attempt = {
    ...outcome,
    step: "lte",
    params,
    start: "a grey atmosphere",
    verdict,
    cpu_s: cpuS,
    wall_s: (performance.now() - startMs) / 1000,
    node: request.node,
  };
  const attempts = [...attemptSchema.array().parse(progress?.data.attempts ?? []), attempt];
  const cpu_s = (progress?.cpu_s ?? 0) + cpuS;
  if (!result && context.signal.aborted) {
    await request.save({ data: { attempts }, cpu_s, files: [] });
    throw context.signal.reason;
  }
  const files = result?.diagnostics
    ? [{ name: ModelFile.Diagnostics, content: Buffer.from(JSON.stringify(result.diagnostics)) }]
    : [];
  if (!verdict.converged)
    return { data: { attempts }, cpu_s, files, failure: { kind: verdict.symptom, reason: verdict.reason } };
  return {
    data: { ...outcome, attempts, convective: Boolean(result?.convection?.isUnstable) },
    cpu_s,
    files: [...files, { name: ModelFile.Atmosphere, content: result!.atmosphere! }],
  };
}

function verdictOf({ verdict, convection }: JudgedModel, { settings }: RunContext): Verdict {
  const why = !settings.alwaysRadiative && convection && whyNotRadiative(convection.fluxShare);
  if (!why) return verdict;
  const advice =
    "The lte engine has no convection. For the radiative model all the same, set model.convection to false.";
  return { converged: false, symptom: "convective", reason: `${why} ${advice}` };
}
