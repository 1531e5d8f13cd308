import type { Command } from "commander";
import { type YesFlag, yesOption } from "../confirm.js";
import { connect, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("hand a grid to the pipeline's sniffers and workers")
    .argument("<file>", "the grid file")
    .addOption(yesOption())
    .option("--json", "print the result as JSON")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid submit sdb.yaml")
    .action(async (path: string, flags: ServerFlag & YesFlag & { json?: boolean }) => {
      const submitted = await (flags.server === undefined
        ? submitHere(path, flags)
        : (await import("../remote-submit.js")).submitThrough(
            await connect(flags.server, "control"),
            path,
            flags,
          ));
      const { submittedLine } = await import("../review-changes.js");
      console.log(flags.json ? JSON.stringify(submitted) : submittedLine(submitted));
    });
}

async function submitHere(path: string, flags: YesFlag) {
  const { readSubmission, reviewAndSubmit } = await import("../submit-file.js");
  const submission = await readSubmission(path);
  return withStore((store) => reviewAndSubmit(store, submission, flags));
}
