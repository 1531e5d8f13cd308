import type { Engine, StepResult } from "../../engines/engine.js";
import { eddingtonGamma } from "../../engines/physics/eddington.js";
import { loadEngine } from "../../engines/registry.js";
import { formatAtmosphere } from "../../engines/tlusty/input/atmosphere-file.js";
import { keywordValue } from "../../engines/tlusty/input/keywords.js";
import { atomCopies, isHydrogenHelium } from "../../engines/tlusty/solve/atom-copies.js";
import { asSketch } from "../../engines/tlusty/solve/coarse-run.js";
import { eddingtonFailure, failureOf } from "../../engines/tlusty/solve/failure.js";
import { isHopeless, isRelapsing } from "../../engines/tlusty/solve/hopeless.js";
import { nextRun } from "../../engines/tlusty/solve/next-run.js";
import { isBinding, type Run, type Situation, sketchName } from "../../engines/tlusty/solve/plan.js";
import { krige } from "../../engines/tlusty/solve/seed-weights.js";
import { Seeder } from "../../engines/tlusty/solve/seeder.js";
import { type Start, startOf } from "../../engines/tlusty/solve/start-of.js";
import { CHAIN_ALONE, LADDER, REACH } from "../../engines/tlusty/solve/strategies.js";
import { keywordsSchema } from "../../shared/domain/grid-spec.js";
import { type Attempt, ModelFile, type ModelResult } from "../../shared/domain/model-result.js";
import type { Neighbour, PointRecord } from "../../shared/domain/records.js";
import { OperationalError } from "../../shared/runtime/errors.js";
import type { Job, Outcome, OutputFile, Stage } from "../stage.js";
import { Journal } from "./journal.js";

const NEIGHBOURS = 32;
const NEAR_EDDINGTON = 0.4;

/** Takes a point to a converged model, or to the reason why it has none. */
export const modelStage: Stage<PointRecord> = async (job) =>
  new ModelJob(job, await loadEngine(job.recipe.engine)).solve();

class ModelJob {
  private readonly journal: Journal;
  private readonly seeder: Seeder;
  private neighbours: Neighbour[] = [];
  private doubt = Infinity;

  constructor(
    private readonly job: Job<PointRecord>,
    private readonly engine: Engine,
  ) {
    this.journal = new Journal(job);
    this.seeder = new Seeder(job, engine);
  }

  async solve(): Promise<Outcome> {
    const { job, engine, journal } = this;
    const impossible = engine.whyImpossible(job.record.coords);
    if (impossible) return { ...journal.close(), failure: { kind: "eddington", reason: impossible } };
    const isPastLimit = await this.isPastEddington();
    const rules = engine.takesSeeds ? LADDER.filter((row) => row.pastEddington || !isPastLimit) : CHAIN_ALONE;
    const settled = this.settled();
    await this.findNeighbours();
    for (;;) {
      const { neighbours, doubt } = this;
      const has = {
        latest: journal.has("latest"),
        origin: journal.has("origin"),
        sketch: journal.has("sketch"),
      };
      const now: Situation = { ...settled, neighbours, doubt, attempts: journal.finished, has };
      const next = nextRun(rules, now, journal.rungs);
      if (!next) {
        journal.cpuS += this.seeder.takeCpuS();
        const failure = isPastLimit
          ? eddingtonFailure(now.point)
          : failureOf(now, journal.rungs, engine.takesSeeds);
        return { ...journal.close(), failure };
      }
      const start = await startOf(next.run, now, { journal, seeder: this.seeder, neighbours });
      if (!start) {
        this.neighbours = [];
        continue;
      }
      journal.rungs = next.rungs;
      const outcome = await this.attempt(next.run, start, now);
      if (outcome) return outcome;
      if (!journal.attempts.at(-1)?.verdict.converged) await this.findNeighbours();
    }
  }

  /** Absorption brings the limit nearer than electron scattering alone puts it, and only a run shows how much. */
  private async isPastEddington(): Promise<boolean> {
    const { coords } = this.job.record;
    return (
      this.engine.takesSeeds && eddingtonGamma(coords) > NEAR_EDDINGTON && this.seeder.hasBrokenGrey(coords)
    );
  }

  /** The part of the situation that no run changes. */
  private settled() {
    const { record, recipe } = this.job;
    const chain = this.engine.chain(recipe.settings);
    const final = chain.at(-1);
    if (!final) throw new Error("The chain has no steps.");
    const keywords = {
      ...keywordsSchema.parse(recipe.settings.keywords ?? {}),
      ...record.user_keywords,
      ...final.keywords,
    };
    const convection = keywordValue(keywords, "HMIX0") > 0;
    return {
      point: record.coords,
      start: recipe.start ?? "auto",
      chain,
      final,
      convection,
      isHydrogenHelium: isHydrogenHelium(recipe),
    };
  }

  /** Models of one recipe only: LTE and NLTE ones share a family, and nothing smooth passes through both. */
  private async findNeighbours(): Promise<void> {
    const { record, recipe, services } = this.job;
    if (!this.engine.takesSeeds) return;
    const all = await services.nearest(recipe.family ?? "", record.coords, NEIGHBOURS);
    const lead = all.find((model) => model.recipe === recipe._id && model.distance <= REACH) ?? all[0];
    this.neighbours = all.filter((model) => model.recipe === lead?.recipe);
    this.doubt = krige(
      record.coords,
      this.neighbours.map(({ coords }) => coords),
    ).doubt;
  }

  /** Makes one run and keeps it. Returns the outcome if that was the model. */
  private async attempt(
    run: Run,
    { start, words, seeds }: Start,
    now: Situation,
  ): Promise<Outcome | undefined> {
    const { journal, job, engine } = this;
    const { record, recipe, context } = job;
    const { step, tuning = {}, params = record.coords } = run;
    const atoms = run.linearised ? await atomCopies(recipe, context, run.sketch) : undefined;
    const isFinal = step === now.final && params === record.coords && !run.preparatory;
    // A stored grey atmosphere spares each later neighbour the run.
    const grey = isFinal && engine.takesSeeds && now.start !== "cold" && (await this.seeder.grey(params));
    const shouldEnd = (history: number[]) =>
      isHopeless(history) || Boolean(run.endsOnRelapse && isRelapsing(history));
    const ran = await engine.runStep(
      { params, step, start, tuning, userKeywords: record.user_keywords, isHopeless: shouldEnd },
      atoms ? { ...context, settings: atoms.settings, files: atoms.files } : context,
    );
    const result = run.sketch && start ? asSketch(ran, start) : ran;
    const { verdict, atmosphere } = result;
    const isInterrupted = !verdict.converged && verdict.symptom === "interrupted";
    const attempt: Attempt = {
      step: run.sketch ? sketchName(step) : step.name,
      params,
      start: words,
      seeds,
      ...(journal.rungs.length > 1 && { remedy: journal.rungs.at(-1)?.remedy }),
      keywords: result.keywords,
      ...(atoms && { linearised: true }),
      verdict,
      history: result.history,
      flux_error: result.fluxError,
      cpu_s: result.cpuS + this.seeder.takeCpuS(),
      wall_s: result.wallS,
      node: job.node,
    };
    const isModel = isFinal && verdict.converged && isBinding(run, result.history);
    const keepsArchive = isModel || !(verdict.converged || isInterrupted);
    const diagnostics = result.diagnostics && Buffer.from(JSON.stringify(result.diagnostics));
    const plotted = diagnostics && !verdict.converged && { [ModelFile.Diagnostics]: diagnostics };
    journal.add(attempt, keepsArchive ? { ...result.archive, ...atoms?.archive, ...plotted } : undefined);
    if (keepsArchive && diagnostics) journal.setFile(ModelFile.Diagnostics, diagnostics);
    if (isModel && atmosphere) {
      const files: OutputFile[] = [{ name: ModelFile.Atmosphere, content: atmosphere }];
      if (grey) files.push({ name: ModelFile.Grey, content: formatAtmosphere(grey) });
      if (journal.has("sketch")) files.push(journal.file("sketch"));
      return this.succeed(result, seeds, files);
    }
    if (!isInterrupted) {
      const isStone = params !== record.coords;
      if (isStone && verdict.converged) journal.keep("stone", atmosphere);
      if (run.sketch) journal.keep("sketch", verdict.converged ? atmosphere : undefined);
      journal.keep("latest", isStone || run.sketch ? undefined : atmosphere);
      if (isFinal && !run.keepsOrigin) journal.keep("origin", start);
    }
    // A step of an engine without seeds, or a sketch of H/He, is too cheap to be worth a checkpoint.
    const isCheap = !engine.takesSeeds || (run.sketch && now.isHydrogenHelium);
    if (!isCheap || isInterrupted) await journal.save();
    context.signal.throwIfAborted();
    if (isInterrupted) throw new OperationalError(verdict.reason);
    return undefined;
  }

  private succeed(result: StepResult, seeds: Attempt["seeds"], files: OutputFile[]): Outcome {
    const { keywords, history, fluxError, convective } = result;
    const data: Omit<ModelResult, "attempts"> = {
      seeds,
      keywords,
      history,
      flux_error: fluxError,
      convective,
    };
    return this.journal.close(data, files);
  }
}
