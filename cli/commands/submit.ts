import type { Command } from "commander";
import { counted } from "../../shared/domain/counted.js";
import { connect, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("hand a grid to the pipeline's sniffers and workers")
    .argument("<file>", "the grid file")
    .option("--json", "print the result as JSON")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid submit sdb.yaml")
    .action(async (path: string, { json, server }: ServerFlag & { json?: boolean }) => {
      const submitted = await (server === undefined
        ? submitHere(path)
        : (await import("../remote-submit.js")).submitThrough(await connect(server, "control"), path));
      const { grid, points, change, paused } = submitted;
      const note = paused ? ` It is paused until "stargrid resume".` : "";
      console.log(
        json ? JSON.stringify(submitted) : `Submitted ${grid} (${change}): ${counted(points)} points.${note}`,
      );
    });
}

async function submitHere(path: string) {
  const submission = await (await import("../submit-file.js")).readSubmission(path);
  const { submitGrid } = await import("../../grids/submit/submit.js");
  return withStore((store) => submitGrid(store, submission));
}
