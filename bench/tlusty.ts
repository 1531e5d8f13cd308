import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import pMap from "p-map";
import { formatParams } from "../shared/domain/params.js";
import { type Sample, spectrumErrors } from "./tlusty/accuracy.js";
import { coldChain } from "./tlusty/cold-chain.js";
import { type BenchGrid, openGrid, type Tally } from "./tlusty/grid.js";
import { replay } from "./tlusty/replay.js";
import { stargridRun } from "./tlusty/stargrid-run.js";

const PARTS = ["stock", "tuned", "stargrid", "replay", "accuracy"] as const;
const REPLAY_SLOTS = 64;
const ACCURACY_SAMPLES = 6;

const command = new Command("bench:tlusty")
  .description("stargrid beside the stock cold chain, on the programs in $TLUSTY (Linux, with GNU parallel)")
  .argument("[grids...]", "names in configs/, or grid files", ["sdb"])
  .addOption(new Option("--parts <parts...>", "what to run").choices(PARTS).default(PARTS))
  .option("--slots <n>", "models at a time", Number, availableParallelism())
  .option("--every <n>", "run the cold chains on every nth point only, and scale them", Number, 1)
  .parse();
const { parts, slots, every } = command.opts<{ parts: string[]; slots: number; every: number }>();

const scratch = await mkdtemp(join(tmpdir(), "stargrid-bench-"));
try {
  console.log(`${cpus()[0]?.model}, ${slots} slots`);
  for (const name of command.processedArgs[0]) await measure(await openGrid(name, scratch));
} finally {
  await rm(scratch, { recursive: true, force: true });
}

async function measure(grid: BenchGrid): Promise<void> {
  const all = grid.points.length;
  const sample = grid.points.filter((_, i) => i % every === 0);
  console.log(`\n${grid.name}: ${all} points`);
  const stock = parts.includes("stock") ? await coldChain(grid, sample, slots) : undefined;
  const perHour = ({ converged, cpuS }: Tally) => (3600 * converged) / cpuS;
  const report = (label: string, tally: Tally, points: number, isOnOurClock = true) => {
    const wallGain = stock && stock.wallS / sample.length / (tally.wallS / points);
    const figures = [
      `${tally.converged} of ${points} converged`,
      `${tally.cpuS.toFixed(0)} s CPU`,
      `${tally.wallS.toFixed(0)} s wall`,
      `${perHour(tally).toFixed(0)} models per CPU hour`,
      stock && `${(perHour(tally) / perHour(stock)).toFixed(2)}x per CPU hour`,
      isOnOurClock && wallGain && `${wallGain.toFixed(2)}x in wall time`,
    ];
    console.log(`  ${label.padEnd(28)}${figures.filter(Boolean).join(", ")}`);
  };
  if (stock) report("stock cold chain", stock, sample.length);
  if (parts.includes("tuned"))
    report("cold chain, our last step", await coldChain(grid, sample, slots, true), sample.length);
  if (parts.includes("stargrid") || parts.includes("accuracy")) {
    const { tally, engineCpuS, models } = await stargridRun(grid, slots);
    report("stargrid run", tally, all);
    console.log(
      `    of which TLUSTY ${engineCpuS.toFixed(0)} s, stargrid and its servers ${(tally.cpuS - engineCpuS).toFixed(0)} s`,
    );
    if (parts.includes("accuracy")) await reportAccuracy(grid, models);
  }
  if (parts.includes("replay"))
    report(`replay at ${REPLAY_SLOTS} slots`, (await replay(grid, REPLAY_SLOTS)).tally, all, false);
}

/** The samples are spread over the order of the run, from its cold start to its last model. */
async function reportAccuracy(grid: BenchGrid, models: Sample[]): Promise<void> {
  const stride = Math.ceil(models.length / ACCURACY_SAMPLES);
  const percent = (error: number) => `${(100 * error).toFixed(3)}%`;
  console.log("  largest error of the spectrum, against a model converged to 1e-5");
  const check = async (model: Sample) => {
    const errors = await spectrumErrors(grid, model);
    const ours = model.isSeeded ? "ours, seeded" : "ours, cold";
    const figures = errors
      ? `${ours} ${percent(errors.ours)}; stock ${percent(errors.cold)}`
      : "no reference converged";
    console.log(`    ${formatParams(model.coords).padEnd(44)}${figures}`);
  };
  await pMap(
    models.filter((_, i) => i % stride === 0),
    check,
    { concurrency: slots },
  );
}
