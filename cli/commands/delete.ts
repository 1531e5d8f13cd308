import type { Command } from "commander";
import type { GridStatus } from "../../grids/status/status.js";
import { confirm, mayAsk, type YesFlag, yesOption } from "../confirm.js";
import { connect, gridPath, LONG_WAIT, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("delete a grid, its revisions and its results; other grids keep what they share")
    .argument("<grid>", "the grid's name")
    .addOption(yesOption())
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid delete sdb")
    .action(async (grid: string, flags: ServerFlag & YesFlag) => {
      if (flags.server === undefined) await deleteHere(grid, flags);
      else await deleteThrough(flags.server, grid, flags);
      console.log(`Deleted ${grid}.`);
    });
}

async function deleteHere(grid: string, flags: YesFlag): Promise<void> {
  const { deleteGrid } = await import("../../grids/control/delete.js");
  const { gridStatus } = await import("../../grids/status/status.js");
  await withStore(async (store) => {
    if (mayAsk(flags)) await confirmDeletion(await gridStatus(store, grid));
    await deleteGrid(store, grid);
  });
}

async function deleteThrough(url: string, grid: string, flags: YesFlag): Promise<void> {
  const client = await connect(url, "control");
  if (mayAsk(flags)) await confirmDeletion(await client.call<GridStatus>("GET", gridPath(grid)));
  await client.call("DELETE", gridPath(grid), LONG_WAIT);
}

/** A grid with no current results may still have those of earlier revisions, so the question is always asked. */
async function confirmDeletion(status: GridStatus): Promise<void> {
  const { resultsText } = await import("../../grids/submit/changes-text.js");
  const results = resultsText(status);
  await confirm(
    `Delete "${status.grid}" for good, with ${results && `its ${results} and `}all its revisions?`,
  );
}
