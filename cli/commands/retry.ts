import type { Command } from "commander";
import { parseParamFilter } from "../../shared/api/filter.js";
import { counted } from "../../shared/domain/counted.js";
import { connect, filterQuery, gridPath, LONG_WAIT, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("make a grid's failed points ready again")
    .argument("<grid>", "the grid's name")
    .argument("[params...]", "only these points, as logg=5.4 or teff=30000..35000")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid retry sdb teff=28000..30000 && stargrid run sdb.yaml")
    .action(async (grid: string, words: string[], { server }: ServerFlag) => {
      const filter = parseParamFilter(words);
      const count = await (server === undefined
        ? withStore(async (store) =>
            (await import("../../grids/control/control.js")).retryGrid(store, grid, filter),
          )
        : retryThrough(server, grid, words));
      console.log(`Failed points of ${grid} that are ready again: ${counted(count)}.`);
    });
}

async function retryThrough(server: string, grid: string, words: string[]): Promise<number> {
  const client = await connect(server, "control");
  const sending = { ...LONG_WAIT, query: filterQuery(words) };
  return (await client.call<{ retried: number }>("POST", `${gridPath(grid)}/retry`, sending)).retried;
}
