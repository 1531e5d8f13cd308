import { counted } from "../shared/domain/counted.js";
import { timeCommands } from "./interfaces/commands.js";
import { timeEndpoints } from "./interfaces/endpoints.js";
import { undoControls, withFinishedGrid } from "./interfaces/finished-grid.js";
import { Stopwatch } from "./interfaces/stopwatch.js";
import { openRig } from "./rig.js";

// Times every command and every endpoint on a small grid and a large one, and prints a Markdown table.
// Other sizes may be given, each a multiple of 100.

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 100_000];
// On a busy machine a slow operation is to show as a figure, and not as a fault.
process.env.STARGRID_DEADLINE_S ??= "600";

const columns = SIZES.map((points) => ({ points, watch: new Stopwatch() }));
const rig = await openRig();
try {
  for (const { points, watch } of columns) {
    console.error(`${counted(points)} points…`);
    await withFinishedGrid(rig, points, async (grid) => {
      await timeCommands(grid, watch);
      await undoControls(grid.store);
      await timeEndpoints(grid, watch);
    });
  }
} finally {
  await rig.close();
}

const row = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
row(["Wall time, ms", ...SIZES.map((points) => `${counted(points)} points`)]);
row(["---", ...SIZES.map(() => "---:")]);
for (const name of columns[0]!.watch.timesMs.keys())
  row([`\`${name}\``, ...columns.map(({ watch }) => counted(Math.round(watch.timesMs.get(name)!)))]);
