import type { Command } from "commander";
import type { Store } from "../shared/store/store.js";
import { withStore } from "./with-store.js";

/** A command that does one thing to a grid, and says so. */
export function controlCommand(
  description: string,
  done: string,
  act: (store: Store, grid: string) => Promise<void>,
) {
  return (command: Command): void => {
    command
      .description(description)
      .argument("<grid>", "the grid's name")
      .addHelpText("after", `\nExample:\n  stargrid ${command.name()} sdb`)
      .action(async (grid: string) => {
        await withStore((store) => act(store, grid));
        console.log(`${done} ${grid}.`);
      });
  };
}
