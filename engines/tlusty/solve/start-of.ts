import type { Attempt } from "../../../shared/domain/model-result.js";
import { formatParams } from "../../../shared/domain/params.js";
import { formatAtmosphere, parseAtmosphere } from "../input/atmosphere-file.js";
import type { Journal } from "./journal.js";
import { isFinalOrCoarse, type Run, type Situation } from "./plan.js";
import type { Seeder } from "./seeder.js";
import { onDepths, onShiftedDepths } from "./shapes.js";
import { GREY_START } from "./signs.js";

/** A run's starting model, and how its attempt describes that. */
export interface Start {
  start?: Uint8Array | undefined;
  words: string;
  seeds: Attempt["seeds"];
}

/** Undefined if the neighbours give no usable model. */
export async function startOf(
  run: Run,
  now: Situation,
  journal: Journal,
  seeder: Seeder,
): Promise<Start | undefined> {
  const { from, shift, params = now.point } = run;
  const { attempts } = now;
  const seedsBefore = attempts.at(-1)?.seeds ?? [];
  switch (from) {
    case "grey":
      return { words: GREY_START, seeds: [] };
    case "latest": {
      const latest = await journal.read(from);
      const own = run.unshifts && parseAtmosphere(await journal.read("origin")).mass;
      const start = own ? formatAtmosphere(onDepths(parseAtmosphere(latest), own)) : latest;
      return { start, words: "the run before", seeds: seedsBefore };
    }
    case "coarse": {
      const coarse = await journal.read(from);
      const { seeds, toModel } = await seeder.coarseCorrection();
      const corrected = toModel(parseAtmosphere(coarse));
      if (!corrected) return { start: coarse, words: "the coarse run", seeds: seedsBefore };
      const words = `the coarse run, corrected by ${neighboursText(seeds.length)}`;
      return {
        start: formatAtmosphere(corrected),
        words,
        seeds,
      };
    }
    case "origin": {
      const seeds = attempts.findLast((attempt) => isFinalOrCoarse(attempt, now.final))?.seeds ?? [];
      const origin = await journal.read(from);
      const start = shift ? formatAtmosphere(onShiftedDepths(parseAtmosphere(origin), shift)) : origin;
      return { start, words: "the start of the run that failed", seeds };
    }
    case "continuation": {
      const last = attempts.findLast(({ verdict }) => verdict.converged);
      const reached = last?.params ?? params;
      const start = await seeder.carry(await journal.read(from), reached, params);
      return { start, words: `the model at ${formatParams(reached)}`, seeds: last?.seeds ?? [] };
    }
    default: {
      const { neighbours } = seeder;
      const rank = from === "nearest" ? 0 : 1;
      const seed = await seeder.fromNeighbours(
        params,
        from === "neighbours" ? neighbours : neighbours.slice(rank, rank + 1),
      );
      if (!seed) return undefined;
      const { atmosphere, seeds } = seed;
      const coarse = run.coarse ? (await seeder.coarseCorrection()).toCoarse(atmosphere) : undefined;
      const words = `${neighboursText(seeds.length)}${seeds.length > 1 ? ", interpolated" : ""}`;
      return { start: formatAtmosphere(coarse ?? atmosphere), words, seeds };
    }
  }
}

function neighboursText(count: number): string {
  return count === 1 ? "a neighbour" : `${count} neighbours`;
}
