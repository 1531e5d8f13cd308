import { finalSettingsAt, modelSettingsSchema } from "../../engines/tlusty/input/model-settings.js";
import { runStep } from "../../engines/tlusty/run/run-step.js";
import type { Attempt } from "../../shared/domain/model-result.js";
import { formatParams } from "../../shared/domain/params.js";
import type { BenchGrid, BenchModel, BenchPoint } from "./grid.js";
import { replay } from "./replay.js";
import { largestDifference, spectrumOf } from "./spectra.js";

const ALLOWED = 0.002;
const REFERENCES = 8;
const TIGHT = { CHMAX: 1e-5, NITER: 150 };

interface Difference {
  point: string;
  share: number;
  where: string;
}

/**
 * Computes the grid in its own order and in the reverse one, so that each model has other seeds, and compares every
 * spectrum. A sample is also compared with its model run on, with the stock atoms and numerics, to changes of 1e-5.
 * Returns whether all agree.
 */
export async function audit(grid: BenchGrid): Promise<boolean> {
  const [forward, reverse] = [
    await computed(grid, grid.points),
    await computed(grid, grid.points.toReversed()),
  ];
  const stride = Math.ceil(forward.length / REFERENCES);
  const orders: Difference[] = [];
  const references: Difference[] = [];
  for (const [i, model] of forward.entries()) {
    const point = formatParams(model.coords);
    const spectrum = await spectrumOf(grid, model);
    const twin = reverse.find(({ coords }) => coords === model.coords);
    if (twin) orders.push({ point, ...largestDifference(spectrum, await spectrumOf(grid, twin)) });
    if (i % stride !== 0) continue;
    const reference = await converged(grid, model);
    if (reference)
      references.push({ point, ...largestDifference(spectrum, await spectrumOf(grid, reference)) });
    else console.log(`  ${point} has no reference: it does not converge to 1e-5`);
  }
  const agree = [report("two orders", orders), report("converged to 1e-5", references)];
  return agree.every(Boolean) && orders.length === grid.points.length;
}

/** Prints each point that failed, or needed more than another run from its own result. */
async function computed(grid: BenchGrid, points: BenchPoint[]): Promise<BenchModel[]> {
  const { tally, models } = await replay(grid, points, 1, {
    report({ coords }, { data, failure }) {
      const strategies = (data.attempts as Attempt[]).flatMap(({ strategy }) => strategy ?? []);
      if (failure || strategies.some((id) => id !== "restart" && id !== "more-iterations"))
        console.log(`    ${formatParams(coords)}: ${failure?.reason ?? strategies.join(", ")}`);
    },
  });
  console.log(`  ${tally.converged} of ${points.length} converged in ${tally.cpuS.toFixed(0)} s CPU`);
  return models;
}

async function converged(grid: BenchGrid, model: BenchModel): Promise<BenchModel | undefined> {
  const settings = finalSettingsAt(modelSettingsSchema.parse(grid.context.settings), model.coords);
  const step = settings.chain.at(-1)!;
  const request = {
    params: model.coords,
    step,
    start: model.atmosphere,
    userKeywords: { ...model.keywords, ...TIGHT },
  };
  const { verdict, atmosphere } = await runStep(request, { ...grid.context, settings });
  return verdict.converged && atmosphere ? { ...model, atmosphere } : undefined;
}

function report(title: string, differences: Difference[]): boolean {
  const sorted = differences.toSorted((a, b) => b.share - a.share);
  const percent = (share = Number.NaN) => `${(100 * share).toFixed(3)}%`;
  const over = sorted.filter(({ share }) => share > ALLOWED).length;
  const median = percent(sorted[Math.floor(sorted.length / 2)]?.share);
  console.log(`  ${title}: ${sorted.length} spectra, median ${median}, ${over} over ${percent(ALLOWED)}`);
  for (const { point, share, where } of sorted.slice(0, over + 2))
    console.log(`    ${percent(share)} at ${where}, ${point}`);
  return over === 0;
}
