import type { Command } from "commander";
import type { Store } from "../shared/db/store.js";
import { connect, gridPath, LONG_WAIT, type ServerFlag, serverOption } from "./remote.js";
import { withStore } from "./with-store.js";

/** A command that does one thing to a grid, and says so. The API knows the action by the command's name. */
export function controlCommand(
  description: string,
  done: string,
  act: (store: Store, grid: string) => Promise<void>,
) {
  return (command: Command): void => {
    command
      .description(description)
      .argument("<grid>", "the grid's name")
      .addOption(serverOption())
      .addHelpText("after", `\nExample:\n  stargrid ${command.name()} sdb`)
      .action(async (grid: string, { server }: ServerFlag) => {
        if (server === undefined) await withStore((store) => act(store, grid));
        else
          await (await connect(server, "control")).call(
            "POST",
            `${gridPath(grid)}/${command.name()}`,
            LONG_WAIT,
          );
        console.log(`${done} ${grid}.`);
      });
  };
}
