import type { Engine } from "../../engines/engine.js";
import {
  type Atmosphere,
  formatAtmosphere,
  isPhysical,
  parseAtmosphere,
} from "../../engines/tlusty/atmosphere-file.js";
import { DamagedFile, Fault } from "../../shared/errors.js";
import { log } from "../../shared/log.js";
import { type Attempt, ModelFile } from "../../shared/model-result.js";
import { formatParams, type Params } from "../../shared/params.js";
import type { FileRef, Neighbour, PointRecord } from "../../shared/records.js";
import type { Job } from "../stage.js";
import { blend, type Shape, shapeOf, structureOf } from "./blend.js";
import { seedWeights } from "./seed-weights.js";

/** Some 32 MB. */
const CACHED_VALUES = 4e6;
const shapes = new Map<string, Shape>();

export interface Seed {
  start: Uint8Array;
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
    if (!run.verdict.converged && run.verdict.symptom === "interrupted") throw new Fault(run.verdict.reason);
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
    const found: { neighbour: Neighbour; shape: Shape }[] = [];
    for (const neighbour of neighbours) {
      const shape = await this.shapeOfNeighbour(neighbour, grey !== undefined);
      if (shape && shape.columns === (found[0]?.shape ?? shape).columns) found.push({ neighbour, shape });
    }
    if (found.length === 0) return undefined;
    const weights = seedWeights(
      params,
      found.map(({ neighbour }) => neighbour.coords),
    );
    const seed = blend(
      found.map(({ shape }) => shape),
      weights,
      grey,
    );
    if (!isPhysical(seed)) return undefined;
    return {
      start: formatAtmosphere(seed),
      seeds: found.map(({ neighbour: { rec_id, grid, coords } }, i) => ({
        rec_id,
        grid,
        params: coords,
        weight: Number(weights[i]?.toFixed(5)),
      })),
    };
  }

  /** Carries a model from one point to another. */
  async carry(model: Uint8Array, from: Params, to: Params): Promise<Uint8Array> {
    const [before, after] = [await this.grey(from), await this.grey(to)];
    if (!before || !after) return model;
    return formatAtmosphere(blend([shapeOf(parseAtmosphere(model), before)], [1], after));
  }

  private async shapeOfNeighbour(neighbour: Neighbour, asRatio: boolean): Promise<Shape | undefined> {
    const fileOf = (wanted: string) => neighbour.files.find(({ name }) => name === wanted);
    const [model, storedGrey] = [fileOf(ModelFile.Atmosphere), fileOf(ModelFile.Grey)];
    if (!model) return undefined;
    const key = `${model.sha256} ${formatParams(neighbour.coords)} ${asRatio}`;
    const read = async (file: FileRef) => parseAtmosphere(await this.job.library.read(file));
    try {
      let shape = shapes.get(key);
      if (!shape) {
        const grey = asRatio
          ? await (storedGrey ? read(storedGrey) : this.grey(neighbour.coords))
          : undefined;
        if (asRatio && !grey) return undefined;
        shape = shapeOf(await read(model), grey);
      }
      return remember(key, shape);
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error;
      log.warn(`${formatParams(neighbour.coords)} of ${neighbour.grid} is no seed: ${error.message}`);
      return undefined;
    }
  }
}

/** The shape that has gone unused for longest makes room. */
function remember(key: string, shape: Shape): Shape {
  shapes.delete(key);
  shapes.set(key, shape);
  for (const oldest of shapes.keys()) {
    if (shapes.size * shape.values.length <= CACHED_VALUES) break;
    shapes.delete(oldest);
  }
  return shape;
}
