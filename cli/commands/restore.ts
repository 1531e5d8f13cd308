import type { Command } from "commander";
import type { Submitted } from "../../grids/submit/change-schema.js";
import { positiveInteger } from "../arguments.js";
import { type YesFlag, yesOption } from "../confirm.js";
import { connect, gridPath, LONG_WAIT, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("return a grid to an earlier revision, with its programs and results")
    .argument("<grid>", "the grid's name")
    .argument("<revision>", 'a number from "stargrid revisions"', positiveInteger)
    .addOption(yesOption())
    .option("--json", "print the result as JSON")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid restore sdb 3")
    .action(async (grid: string, revision: number, flags: ServerFlag & YesFlag & { json?: boolean }) => {
      const restored = await (flags.server === undefined
        ? restoreHere(grid, revision, flags)
        : restoreThrough(flags.server, grid, revision, flags));
      const { submittedLine } = await import("../review-changes.js");
      console.log(
        flags.json
          ? JSON.stringify(restored)
          : submittedLine(restored, `Restored revision ${revision} of ${grid}`),
      );
    });
}

async function restoreHere(grid: string, revision: number, flags: YesFlag): Promise<Submitted> {
  const { planRestore } = await import("../../grids/submit/plan.js");
  const { applyPlan } = await import("../../grids/submit/apply-plan.js");
  const { reviewChanges } = await import("../review-changes.js");
  const { expandGrid } = await import("../run-grid.js");
  return withStore(async (store, signal) => {
    const plan = await planRestore(store, grid, revision);
    await reviewChanges(grid, plan, flags);
    const restored = await applyPlan(store, plan);
    // The expansion is what brings the results back, and no pipeline may be running.
    await expandGrid(store, grid, signal);
    return restored;
  });
}

async function restoreThrough(
  url: string,
  grid: string,
  revision: number,
  flags: YesFlag,
): Promise<Submitted> {
  const { reviewChanges } = await import("../review-changes.js");
  const client = await connect(url, "control");
  const path = `${gridPath(grid)}/revisions/${revision}`;
  await reviewChanges(grid, await client.call<Submitted>("POST", `${path}/check`, LONG_WAIT), flags);
  return client.call("POST", `${path}/restore`, LONG_WAIT);
}
