import type { Solution, SolveFile } from "../../engines/engine.js";
import { engine } from "../../engines/tlusty/engine.js";
import { sha256 } from "../../shared/domain/digest.js";
import { ModelFile } from "../../shared/domain/model-result.js";
import { formatParams, type Params } from "../../shared/domain/params.js";
import type { FileRef, Neighbour } from "../../shared/domain/records.js";
import { scaledDistance } from "../../shared/domain/scaled-axes.js";
import type { BenchGrid, BenchModel, BenchPoint, Tally } from "./grid.js";

const REVIVALS = 3;

interface ReplayOptions {
  /** Models that exist at the start. */
  seeds?: BenchModel[];
  report?(point: BenchPoint, solution: Solution): void;
}

/**
 * Computes points with the real solver, one after another, on the clock of a machine with `slots` cores: a point sees
 * only the models that would have finished when it starts. The CPU time is the programs'; there are no servers.
 */
export async function replay(
  grid: BenchGrid,
  points: BenchPoint[],
  slots: number,
  { seeds = [], report }: ReplayOptions = {},
) {
  const contents = new Map<string, Uint8Array>();
  const finished: (Omit<Neighbour, "distance"> & { finishS: number })[] = [];
  const models: BenchModel[] = [];
  const freeAtS = new Array<number>(slots).fill(0);
  const store = (file: SolveFile): FileRef => {
    if ("id" in file) return file;
    const content = "content" in file ? file.content : new Uint8Array();
    const id = sha256(content);
    contents.set(id, content);
    return { name: file.name, id, sha256: id, length: content.length };
  };
  const nearest = ({ coords }: BenchPoint, nowS: number) =>
    finished
      .filter(({ finishS }) => finishS <= nowS)
      .map((model) => ({ ...model, distance: scaledDistance(coords, model.coords) }))
      .sort((a, b) => a.distance - b.distance);
  const finish = (coords: Params, files: SolveFile[], finishS: number) => {
    const named = { rec_id: formatParams(coords), grid: grid.name, recipe: grid.name, physics: grid.name };
    finished.push({ ...named, coords, imported: false, files: files.map(store), finishS });
  };
  for (const { coords, atmosphere } of seeds)
    finish(coords, [{ name: ModelFile.Atmosphere, content: atmosphere }], 0);
  let cpuS = 0;

  /** Returns the distance within which a new model makes the point worth another try. */
  async function compute(point: BenchPoint, notBeforeS: number): Promise<number> {
    const slot = freeAtS.indexOf(Math.min(...freeAtS));
    const startS = Math.max(freeAtS[slot]!, notBeforeS);
    const { coords } = point;
    const solution = await engine.solve(
      {
        params: coords,
        userKeywords: point.keywords,
        start: grid.start,
        node: "replay",
        physics: grid.name,
        nearest: async (family, count) =>
          family === grid.family ? nearest(point, startS).slice(0, count) : [],
        read: async ({ id }) => contents.get(id)!,
        progress: undefined,
        save: async ({ files }) => files.map(store),
      },
      grid.context,
    );
    cpuS += solution.cpu_s;
    freeAtS[slot] = startS + solution.cpu_s;
    report?.(point, solution);
    if (solution.failure) return solution.failure.retry_within ?? 0;
    finish(coords, solution.files, freeAtS[slot]);
    const atmosphere = contents.get(
      store(solution.files.find(({ name }) => name === ModelFile.Atmosphere)!).id,
    )!;
    models.push({ ...point, atmosphere });
    return 0;
  }

  const retryWithin: number[] = [];
  for (const point of points) retryWithin.push(await compute(point, 0));
  for (let round = 0; round < REVIVALS; round++) {
    const nowS = Math.max(...freeAtS);
    for (const [i, point] of points.entries()) {
      if ((nearest(point, nowS)[0]?.distance ?? Infinity) < retryWithin[i]!)
        retryWithin[i] = await compute(point, nowS);
    }
  }
  const tally: Tally = { converged: models.length, cpuS, wallS: Math.max(...freeAtS) };
  return { tally, models };
}
