import type { Command } from "commander";
import { counted } from "../../shared/counted.js";
import { parseParamFilter } from "../arguments.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("make a grid's failed points ready again")
    .argument("<grid>", "the grid's name")
    .argument("[params...]", "only these points, as logg=5.4 or teff=30000..35000")
    .addHelpText("after", "\nExample:\n  stargrid retry sdb teff=28000..30000 && stargrid run sdb.yaml")
    .action(async (grid: string, words: string[]) => {
      const filter = parseParamFilter(words);
      const { retryGrid } = await import("../../catalog/control.js");
      const count = await withStore((store) => retryGrid(store, grid, filter));
      console.log(`Failed points of ${grid} that are ready again: ${counted(count)}.`);
    });
}
