import { type Attempt, ModelFile } from "../../../shared/domain/model-result.js";
import { formatParams, type Params } from "../../../shared/domain/params.js";
import type { Neighbour, PointRecord } from "../../../shared/domain/records.js";
import { OperationalError } from "../../../shared/runtime/errors.js";
import type { Job } from "../../../stages/stage.js";
import type { Engine } from "../../engine.js";
import { type Atmosphere, formatAtmosphere, isPhysical, parseAtmosphere } from "../input/atmosphere-file.js";
import { blend, inverseOf, shapeOf, structureOf } from "./blend.js";
import { fileOf, neighbourShapes } from "./neighbour-shapes.js";
import { ROUGH } from "./seed-weights.js";

/** In safe steps. Further away, a model differs from its sketch in other ways. */
const CORRECTION_REACH = 9;

export interface Seed {
  atmosphere: Atmosphere;
  seeds: Attempt["seeds"];
}

/** Makes starting models for one job, out of converged ones. */
export class Seeder {
  private cpuS = 0;
  private readonly brokenGreys = new Set<string>();
  private readonly greys = new Map<string, Atmosphere | undefined>();

  constructor(
    private readonly job: Job<PointRecord>,
    private readonly engine: Engine,
  ) {}

  /** The CPU time of the grey atmospheres since the last call. */
  takeCpuS(): number {
    const { cpuS } = this;
    this.cpuS = 0;
    return cpuS;
  }

  /** The grey atmosphere that a cold start at a point begins with, and so its own depth scale, if there is one. */
  async grey(params: Params): Promise<Atmosphere | undefined> {
    const key = formatParams(params);
    if (this.greys.has(key)) return this.greys.get(key);
    const { record, recipe, context } = this.job;
    const keywords = { ...this.engine.chain(recipe.settings)[0]?.keywords, NITER: 0 };
    const step = { name: "grey", lte: true, lines: false, keywords };
    const run = await this.engine.runStep({ params, step, userKeywords: record.user_keywords }, context);
    this.cpuS += run.cpuS;
    context.signal.throwIfAborted();
    if (!run.verdict.converged && run.verdict.symptom === "interrupted")
      throw new OperationalError(run.verdict.reason);
    const grey = run.atmosphere && structureOf(parseAtmosphere(run.atmosphere));
    if (!run.verdict.converged && run.verdict.symptom === "not_finite") this.brokenGreys.add(key);
    this.greys.set(key, grey);
    return grey;
  }

  /** Whether the grey atmosphere ran and came out as NaN, as it does when its gas pressure turns negative. */
  async hasBrokenGrey(params: Params): Promise<boolean> {
    return !(await this.grey(params)) && this.brokenGreys.has(formatParams(params));
  }

  /** Interpolates the neighbours at a point. Undefined if none of them can be read. */
  async fromNeighbours(params: Params, neighbours: Neighbour[]): Promise<Seed | undefined> {
    const grey = await this.grey(params);
    const { found, shapes, weights } = await neighbourShapes(
      this.job.services,
      params,
      neighbours,
      grey && { file: ModelFile.Grey, make: (coords) => this.grey(coords) },
    );
    if (found.length === 0) return undefined;
    const atmosphere = blend(shapes, weights, grey);
    if (!isPhysical(atmosphere)) return undefined;
    return {
      atmosphere,
      seeds: found.map(({ rec_id, grid, coords }, i) => ({
        rec_id,
        grid,
        params: coords,
        weight: Number(weights[i]?.toFixed(5)),
      })),
    };
  }

  /** Turns a sketch into a model, or back, by how the neighbours differ from their sketches; `count` of them do. */
  async convert(from: Atmosphere, to: "model" | "sketch", params: Params, neighbours: Neighbour[]) {
    const { shapes, weights } = await neighbourShapes(
      this.job.services,
      params,
      neighbours.filter((model) => model.distance <= CORRECTION_REACH && fileOf(model, ModelFile.Sketch)),
      { file: ModelFile.Sketch, texture: ROUGH },
    );
    const atmosphere =
      shapes[0]?.columns === from.columns &&
      blend(to === "model" ? shapes : shapes.map(inverseOf), weights, from);
    return atmosphere && isPhysical(atmosphere)
      ? { atmosphere, count: shapes.length }
      : { atmosphere: from, count: 0 };
  }

  /** Carries a model from one point to another. */
  async carry(model: Uint8Array, from: Params, to: Params): Promise<Uint8Array> {
    const [before, after] = [await this.grey(from), await this.grey(to)];
    if (!before || !after) return model;
    return formatAtmosphere(blend([shapeOf(parseAtmosphere(model), before)], [1], after));
  }
}
