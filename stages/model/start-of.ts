import type { Attempt } from "../../shared/model-result.js";
import { formatParams } from "../../shared/params.js";
import type { Neighbour } from "../../shared/records.js";
import type { Journal } from "./journal.js";
import type { Run, Situation } from "./plan.js";
import type { Seeder } from "./seeder.js";

/** A run's starting model, and how the story tells of it. */
export interface Start {
  start?: Uint8Array;
  words: string;
  seeds: Attempt["seeds"];
}

/** Undefined if the neighbours give no usable model. */
export async function startOf(
  { from, params: elsewhere }: Run,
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
    case "origin": {
      const seeds = finished.findLast(({ step }) => step === now.final.name)?.seeds ?? [];
      return { start: await journal.read(from), words: "the start of the run that failed", seeds };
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
      const count = seed?.seeds.length;
      return seed && { ...seed, words: count === 1 ? "a neighbour" : `${count} neighbours, interpolated` };
    }
  }
}
