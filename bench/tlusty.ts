import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { audit } from "./tlusty/audit.js";
import { coldChain } from "./tlusty/cold-chain.js";
import { type BenchGrid, openGrid, type Tally } from "./tlusty/grid.js";
import { refinement } from "./tlusty/refinement.js";
import { replay } from "./tlusty/replay.js";
import { stargridRun } from "./tlusty/stargrid-run.js";

const PARTS = ["stock", "stargrid", "replay", "audit", "refinement"] as const;
const REPLAY_SLOTS = 64;

const command = new Command("bench:tlusty")
  .description("stargrid beside the stock cold chain, on the programs in $TLUSTY (Linux, with GNU parallel)")
  .argument("[grids...]", "names in configs/, or grid files", ["sdb"])
  .addOption(new Option("--parts <parts...>", "what to run").choices(PARTS).default(["stock", "stargrid"]))
  .option("--slots <n>", "models at a time", Number, availableParallelism())
  .option("--every <n>", "run the stock chain and the refinements on every nth point only", Number, 1)
  .option("--depths <n>", "also refine to this many depths, which TLUSTY must be built to hold", Number)
  .parse();
const { parts, slots, every, depths } = command.opts<{
  parts: string[];
  slots: number;
  every: number;
  depths?: number;
}>();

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
  if (parts.includes("stargrid")) {
    const { tally, engineCpuS } = await stargridRun(grid, slots);
    report("stargrid run", tally, all);
    console.log(
      `    of which TLUSTY ${engineCpuS.toFixed(0)} s, stargrid and its servers ${(tally.cpuS - engineCpuS).toFixed(0)} s`,
    );
  }
  if (parts.includes("replay"))
    report(
      `replay at ${REPLAY_SLOTS} slots`,
      (await replay(grid, grid.points, REPLAY_SLOTS)).tally,
      all,
      false,
    );
  if (parts.includes("audit") && !(await audit(grid))) process.exitCode = 1;
  if (parts.includes("refinement")) await refinement(grid, sample, depths);
}
