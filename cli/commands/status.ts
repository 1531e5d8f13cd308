import type { Command } from "commander";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("show the progress of one grid, or of all")
    .argument("[grid]", "the grid's name")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  stargrid status sdb --json")
    .action((name: string | undefined, { json }: { json?: boolean }) =>
      withStore(async (store) => {
        const { allGridStatuses, gridStatus } = await import("../../catalog/status.js");
        const { MOST_FAILURES, printJson, statusLine, statusNotes } = await import("../status-text.js");
        if (name === undefined) {
          const grids = await allGridStatuses(store);
          const lines = grids.map((status) => [statusLine(status), status.blocked ?? []].flat().join("\n  "));
          return json ? printJson({ grids }) : console.log(lines.join("\n") || "There are no grids yet.");
        }
        const { failedPoints } = await import("../../catalog/failures.js");
        const { sampleCosts } = await import("../../catalog/sample-costs.js");
        const status = await gridStatus(store, name);
        const failures = await failedPoints(store, name, MOST_FAILURES);
        if (json) printJson({ ...status, failures });
        else console.log([statusLine(status), ...statusNotes(status, failures)].join("\n"));
        await sampleCosts(store, name);
      }),
    );
}
