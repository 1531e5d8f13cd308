import type { Command } from "commander";
import { counted } from "../../shared/counted.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("hand a grid to the pipeline's sniffers and workers")
    .argument("<file>", "the grid file")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExample:\n  stargrid submit sdb.yaml")
    .action(async (path: string, { json }: { json?: boolean }) => {
      const submission = await (await import("../submit-file.js")).readSubmission(path);
      const { submitGrid } = await import("../../catalog/submit.js");
      const submitted = await withStore((store) => submitGrid(store, submission));
      const { grid, points, change, paused } = submitted;
      const note = paused ? ` It is paused until "stargrid resume".` : "";
      console.log(
        json ? JSON.stringify(submitted) : `Submitted ${grid} (${change}): ${counted(points)} points.${note}`,
      );
    });
}
