import type { Command } from "commander";
import type { Store } from "../shared/db/store.js";
import { connect, gridPath, PATIENT, type ServerFlag, serverOption } from "./remote.js";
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
        else await actThrough(server, command.name(), grid);
        console.log(`${done} ${grid}.`);
      });
  };
}

async function actThrough(server: string, action: string, grid: string): Promise<void> {
  const client = await connect(server, "control");
  if (action === "delete") await client.call("DELETE", gridPath(grid), PATIENT);
  else await client.call("POST", `${gridPath(grid)}/${action}`, PATIENT);
}
