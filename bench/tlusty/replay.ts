import { createHash } from "node:crypto";
import { type Attempt, ModelFile } from "../../shared/domain/model-result.js";
import { formatParams } from "../../shared/domain/params.js";
import type { FileRef, Neighbour, PointRecord } from "../../shared/domain/records.js";
import { scaledDistance } from "../../shared/domain/scaled-axes.js";
import { modelStage } from "../../stages/model/model-stage.js";
import type { Outcome, OutputFile } from "../../stages/stage.js";
import type { BenchGrid, BenchPoint, Tally } from "./grid.js";

const REVIVALS = 3;

export interface Replayed extends BenchPoint {
  attempts: Attempt[];
  outcome: Outcome;
  atmosphere: Uint8Array | undefined;
}

/**
 * Computes a grid with the real model stage, one point after another, on the clock of a machine with `slots`
 * cores: a point sees only the models that would have finished when it starts. The CPU time is the programs'
 * and this process's; there are no servers.
 */
export async function replay(grid: BenchGrid, slots: number, report: (point: Replayed) => void = () => {}) {
  const contents = new Map<string, Uint8Array>();
  const models: (Omit<Neighbour, "distance"> & { finishS: number })[] = [];
  const freeAtS = new Array<number>(slots).fill(0);
  const store = (file: OutputFile): FileRef => {
    if (!("content" in file)) return file;
    const sha256 = createHash("sha256").update(file.content).digest("hex");
    contents.set(sha256, file.content);
    return { name: file.name, id: sha256, sha256, length: file.content.length };
  };
  const nearest = ({ coords }: BenchPoint, nowS: number) =>
    models
      .filter(({ finishS }) => finishS <= nowS)
      .map((model) => ({ ...model, distance: scaledDistance(coords, model.coords) }))
      .sort((a, b) => a.distance - b.distance);
  const { recipe, context } = grid;
  let cpuS = 0;

  async function compute(point: BenchPoint, notBeforeS: number): Promise<Replayed> {
    const slot = freeAtS.indexOf(Math.min(...freeAtS));
    const startS = Math.max(freeAtS[slot] ?? 0, notBeforeS);
    const before = process.cpuUsage();
    const outcome = await modelStage({
      record: { coords: point.coords, user_keywords: point.keywords } as PointRecord,
      recipe,
      progress: undefined,
      context,
      node: "replay",
      library: {
        read: async ({ id }) => contents.get(id) ?? new Uint8Array(),
        nearest: async (_family, _coords, count) => nearest(point, startS).slice(0, count),
        addPoints: async () => false,
      },
      save: async ({ files }) => files.map(store),
    });
    const { user, system } = process.cpuUsage(before);
    const spentS = outcome.cpu_s + (user + system) / 1e6;
    cpuS += spentS;
    freeAtS[slot] = startS + spentS;
    const files = outcome.files.map(store);
    if (!outcome.failure) {
      const { coords } = point;
      const named = { rec_id: formatParams(coords), grid: grid.name, recipe: recipe._id };
      models.push({ ...named, coords, imported: false, files, finishS: startS + spentS });
    }
    const atmosphere = contents.get(files.find(({ name }) => name === ModelFile.Atmosphere)?.id ?? "");
    const replayed = { ...point, outcome, attempts: outcome.data.attempts as Attempt[], atmosphere };
    report(replayed);
    return replayed;
  }

  const results: Replayed[] = [];
  for (const point of grid.points) results.push(await compute(point, 0));
  for (let round = 0; round < REVIVALS; round++) {
    const nowS = Math.max(...freeAtS);
    for (const [i, point] of results.entries()) {
      const reach = point.outcome.failure?.retry_within ?? 0;
      if ((nearest(point, nowS)[0]?.distance ?? Infinity) < reach) results[i] = await compute(point, nowS);
    }
  }
  const tally: Tally = { converged: models.length, cpuS, wallS: Math.max(...freeAtS) };
  return { tally, results };
}
