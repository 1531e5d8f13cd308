import type { Attempt } from "../../../shared/domain/model-result.js";
import { formatParams } from "../../../shared/domain/params.js";
import type { Neighbour } from "../../../shared/domain/records.js";
import type { Journal } from "../../../stages/model/journal.js";
import { formatAtmosphere, parseAtmosphere } from "../input/atmosphere-file.js";
import { onShiftedDepths } from "./blend.js";
import { isFinalOrSketch, type Run, type Situation } from "./plan.js";
import type { Seeder } from "./seeder.js";

/** A run's starting model, and how the provenance tells of it. */
export interface Start {
  start?: Uint8Array;
  words: string;
  seeds: Attempt["seeds"];
}

/** Undefined if the neighbours give no usable model. */
export async function startOf(
  { from, sketch, shift, params: elsewhere }: Run,
  now: Situation,
  { journal, seeder, neighbours }: { journal: Journal; seeder: Seeder; neighbours: Neighbour[] },
): Promise<Start | undefined> {
  const params = elsewhere ?? now.point;
  const { finished } = journal;
  const last = finished.at(-1);
  switch (from) {
    case "grey":
      return { words: "a grey atmosphere", seeds: [] };
    case "latest":
      return { start: await journal.read(from), words: "the run before", seeds: last?.seeds ?? [] };
    case "sketch": {
      const sketched = parseAtmosphere(await journal.read(from));
      const { atmosphere, count } = await seeder.convert(sketched, "model", params, neighbours);
      const words = count === 0 ? "the sketch" : `the sketch, corrected by ${neighboursText(count)}`;
      return { start: formatAtmosphere(atmosphere), words, seeds: last?.seeds ?? [] };
    }
    case "origin": {
      const seeds = finished.findLast((attempt) => isFinalOrSketch(attempt, now.final))?.seeds ?? [];
      const origin = await journal.read(from);
      const start = shift ? formatAtmosphere(onShiftedDepths(parseAtmosphere(origin), shift)) : origin;
      return { start, words: "the start of the run that failed", seeds };
    }
    case "stone": {
      const stone = finished.findLast(({ verdict }) => verdict.converged);
      const reached = stone?.params ?? params;
      const start = await seeder.carry(await journal.read(from), reached, params);
      return { start, words: `the model at ${formatParams(reached)}`, seeds: stone?.seeds ?? [] };
    }
    default: {
      const rank = from === "nearest" ? 0 : 1;
      const chosen = from === "neighbours" ? neighbours : neighbours.slice(rank, rank + 1);
      const seed = await seeder.fromNeighbours(params, chosen);
      if (!seed) return undefined;
      const { atmosphere } = sketch
        ? await seeder.convert(seed.atmosphere, "sketch", params, neighbours)
        : seed;
      const { seeds } = seed;
      const words = `${neighboursText(seeds.length)}${seeds.length > 1 ? ", interpolated" : ""}`;
      return { start: formatAtmosphere(atmosphere), words, seeds };
    }
  }
}

function neighboursText(count: number): string {
  return count === 1 ? "a neighbour" : `${count} neighbours`;
}
