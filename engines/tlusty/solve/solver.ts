import {
  type Attempt,
  ModelFile,
  type ModelResult,
  type Verdict,
} from "../../../shared/domain/model-result.js";
import { OperationalError } from "../../../shared/runtime/errors.js";
import type { RunContext, Solution, SolveFile, SolveRequest } from "../../engine.js";
import { whyNotRadiative } from "../../physics/convection.js";
import { eddingtonGamma } from "../../physics/eddington.js";
import { formatAtmosphere } from "../input/atmosphere-file.js";
import { CONVECTION, givenKeywords, keywordValue } from "../input/keywords.js";
import { hasMetals, type ModelSettings, modelSettingsSchema } from "../input/model-settings.js";
import type { runStep, StepResult } from "../run/run-step.js";
import { failed } from "../run/verdict.js";
import { acceptance } from "./acceptance.js";
import { atomCopies } from "./atom-copies.js";
import { asCoarseModel } from "./coarse-run.js";
import { convectionFailure, eddingtonFailure, failureOf } from "./failure.js";
import { isHopeless, isRelapsing } from "./hopeless.js";
import { Journal } from "./journal.js";
import { nextRun } from "./next-run.js";
import { coarseName, type Run, type Situation, type Strategy } from "./plan.js";
import { Seeder } from "./seeder.js";
import { GREY_START } from "./signs.js";
import { type Start, startOf } from "./start-of.js";
import { STRATEGIES } from "./strategies.js";

/** Above this share of gravity taken by radiation on electrons, absorption may put a point past the Eddington limit. */
const NEAR_EDDINGTON = 0.4;

/**
 * Takes a point to a model. Each turn of the loop picks a run from `STRATEGIES`, makes it and saves it. A radiative
 * model that turns out to need convection ends one pass over the strategies, and a second pass begins with convection.
 */
export class Solver {
  private readonly journal: Journal;
  private settings: ModelSettings;
  private seeder: Seeder;

  constructor(
    private readonly request: SolveRequest,
    private readonly context: RunContext,
    private readonly runTlusty: typeof runStep,
  ) {
    this.journal = new Journal(request);
    this.settings = modelSettingsSchema.parse(context.settings);
    this.seeder = this.newSeeder();
  }

  async solve(): Promise<Solution> {
    const { journal, request } = this;
    if (!this.whyConvective() && request.start === "auto") await this.testGreyForConvection();
    const radiative = this.whyConvective() ? undefined : await this.pass();
    if (radiative) return radiative;
    const why = this.whyConvective();
    const { settings } = this;
    this.settings = {
      ...settings,
      keywords: { ...CONVECTION, ...settings.keywords },
      convectsIfNeeded: false,
    };
    journal.cpuS += this.seeder.takeCpuS();
    this.seeder = this.newSeeder();
    const solution = await this.pass();
    if (!why || !solution)
      throw new Error("A radiative pass ended with no solution and no need of convection.");
    return solution.failure ? { ...solution, failure: convectionFailure(why, solution.failure) } : solution;
  }

  private newSeeder(): Seeder {
    return new Seeder(this.request, { ...this.context, settings: this.settings }, this.runTlusty);
  }

  private whyConvective(): string | undefined {
    const verdict = this.journal.finished.find(needsConvection)?.verdict;
    return verdict?.converged === false ? verdict.reason : undefined;
  }

  /** Where even the grey atmosphere needs convection, a radiative model would seldom converge. */
  private async testGreyForConvection(): Promise<void> {
    const { params } = this.request;
    const result = this.mayNeedConvection() && (await this.seeder.greyRun(params));
    const why = result && whyNotRadiative(result.convection.fluxShare);
    if (!why) return;
    const start = { words: GREY_START, seeds: [] };
    this.journal.add(
      this.attemptOf("grey", params, start, { ...result, cpuS: 0 }, failed("convective", why)),
    );
  }

  private mayNeedConvection(): boolean {
    const { settings, request } = this;
    const given = givenKeywords(settings, request.userKeywords, settings.chain.at(-1));
    return Boolean(settings.convectsIfNeeded) && !("HMIX0" in given);
  }

  /** Undefined if the point turns out to need convection. */
  private async pass(): Promise<Solution | undefined> {
    const { journal, seeder } = this;
    const { params } = this.request;
    const isPastLimit = eddingtonGamma(params) > NEAR_EDDINGTON && (await seeder.hasBrokenGrey(params));
    const strategies = STRATEGIES.filter((row) => row.pastEddington || !isPastLimit);
    await seeder.findNeighbours();
    for (;;) {
      const now = this.situation();
      const next = nextRun(strategies, now, journal.taken);
      if (!next) {
        journal.cpuS += seeder.takeCpuS();
        return { ...journal.close(), failure: isPastLimit ? eddingtonFailure(params) : failureOf(now) };
      }
      const start = await startOf(next.run, now, journal, seeder);
      if (!start) {
        seeder.forgetNeighbours();
        continue;
      }
      journal.taken = next.taken;
      const isFallback = next.taken.length > 1 || this.whyConvective();
      const solution = await this.attempt(next.run, isFallback ? next.strategy : undefined, start, now);
      if (solution) return solution;
      const last = journal.attempts.at(-1);
      if (last && needsConvection(last)) return undefined;
      if (!last?.verdict.converged) await seeder.findNeighbours();
    }
  }

  private situation(): Situation {
    const { request, settings, journal, seeder } = this;
    const { finished } = journal;
    const final = settings.chain.at(-1);
    if (!final) throw new Error("The chain has no steps.");
    const given = givenKeywords(settings, request.userKeywords, final);
    return {
      point: request.params,
      start: request.start,
      chain: settings.chain,
      final,
      given,
      convection: keywordValue(given, "HMIX0") > 0,
      isHydrogenHelium: !hasMetals(settings.deck),
      neighbours: seeder.neighbours,
      krigingError: seeder.krigingError,
      attempts: finished.slice(finished.findIndex(needsConvection) + 1),
      has: (model) => journal.has(model),
    };
  }

  /** Makes one run and saves it. Returns the solution if that was the model. */
  private async attempt(run: Run, strategy: Strategy | undefined, from: Start, now: Situation) {
    const { journal, request } = this;
    const { step, tuning = {}, strictness, params = now.point } = run;
    const { start } = from;
    const context = { ...this.context, settings: this.settings };
    const atoms = run.linearised ? await atomCopies(context, now, run.coarse) : undefined;
    const isFinal = step === now.final && params === now.point && !run.preparatory;
    // The grey atmosphere is stored with the model, which spares each later neighbour the run.
    const grey = isFinal && now.start !== "cold" && (await this.seeder.grey(params));
    const shouldEnd = (history: number[]) =>
      isHopeless(history) || Boolean(run.endsOnRelapse && isRelapsing(history));
    const ran = await this.runTlusty(
      { params, step, start, tuning, strictness, userKeywords: request.userKeywords, isHopeless: shouldEnd },
      { ...context, ...atoms?.setup },
    );
    const result = run.coarse && start ? asCoarseModel(ran, start) : ran;
    const isCandidate = isFinal && !run.coarse;
    const verdict = isCandidate ? this.judgeCandidate(result, start, now) : result.verdict;
    const isModel = isCandidate && verdict.converged;
    const isInterrupted = !verdict.converged && verdict.symptom === "interrupted";
    const keepsArchive = isModel || !(result.verdict.converged || isInterrupted);
    const diagnostics = result.diagnostics && Buffer.from(JSON.stringify(result.diagnostics));
    const plotted = diagnostics && !isModel && { [ModelFile.Diagnostics]: diagnostics };
    journal.add(
      {
        ...this.attemptOf(run.coarse ? coarseName(step) : step.name, params, from, result, verdict),
        ...(strategy && { strategy: strategy.id, remedy: strategy.name }),
        ...(atoms && { linearised: true }),
      },
      keepsArchive ? { ...result.archive, ...atoms?.archive, ...plotted } : undefined,
    );
    if (keepsArchive && diagnostics) journal.setFile(ModelFile.Diagnostics, diagnostics);
    if (isModel && result.atmosphere) {
      const files: SolveFile[] = [{ name: ModelFile.Atmosphere, content: result.atmosphere }];
      if (grey) files.push({ name: ModelFile.Grey, content: formatAtmosphere(grey) });
      if (journal.has("coarse")) files.push(journal.file("coarse"));
      return journal.close(modelResultOf(result, from), files);
    }
    if (!isInterrupted) this.keepModels(run, { ...result, verdict }, isFinal ? start : undefined);
    // A coarse run of H and He is too cheap to be worth saving.
    if (!(run.coarse && now.isHydrogenHelium) || isInterrupted) await journal.save();
    context.signal.throwIfAborted();
    if (isInterrupted) throw new OperationalError(verdict.reason);
    return undefined;
  }

  private judgeCandidate(result: StepResult, start: Start["start"], { final, given }: Situation): Verdict {
    const why =
      result.verdict.converged && this.mayNeedConvection() && whyNotRadiative(result.convection.fluxShare);
    return why ? failed("convective", why) : acceptance(result, final, start, keywordValue(given, "CHMAX"));
  }

  private keepModels(run: Run, { verdict, atmosphere }: StepResult, origin: Start["start"]): void {
    const { journal } = this;
    if (needsConvection({ verdict })) {
      journal.taken = [];
      for (const model of ["origin", "coarse", "latest"] as const) journal.keep(model, undefined);
      return;
    }
    const isElsewhere = run.params !== undefined && run.params !== this.request.params;
    if (isElsewhere && verdict.converged) journal.keep("continuation", atmosphere);
    if (run.coarse) journal.keep("coarse", verdict.converged ? atmosphere : undefined);
    journal.keep("latest", isElsewhere || run.coarse ? undefined : atmosphere);
    if (origin && !run.keepsOrigin) journal.keep("origin", origin);
  }

  private attemptOf(
    step: string,
    params: Attempt["params"],
    from: Start,
    result: StepResult,
    verdict: Verdict,
  ): Attempt {
    return {
      step,
      params,
      start: from.words,
      seeds: from.seeds,
      keywords: result.keywords,
      verdict,
      history: result.history,
      flux_error: result.fluxError,
      cpu_s: result.cpuS + this.seeder.takeCpuS(),
      wall_s: result.wallS,
      node: this.request.node,
    };
  }
}

function needsConvection({ verdict }: Pick<Attempt, "verdict">): boolean {
  return !verdict.converged && verdict.symptom === "convective";
}

function modelResultOf(result: StepResult, { seeds }: Start): Omit<ModelResult, "attempts"> {
  const { keywords, history, fluxError, convection } = result;
  return { seeds, keywords, history, flux_error: fluxError, convective: convection.isUnstable };
}
