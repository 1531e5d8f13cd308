import type { Command } from "commander";
import { type YesFlag, yesOption } from "../confirm.js";
import { runLoops } from "../run-loops.js";
import { addServeFlags, type ServeFlags, serve, serverOptions } from "../serving.js";
import { slotsOption } from "../slots.js";
import { withStore } from "../with-store.js";

interface Flags extends ServeFlags, YesFlag {
  slots: number;
  submit?: string;
  sniffers?: string;
}

export function define(command: Command): void {
  addServeFlags(command.description("run the server, the sniffers and one worker, until stopped"))
    .addOption(slotsOption())
    .option("--submit <file>", "submit this grid file at the start")
    .addOption(yesOption())
    .option(
      "--sniffers <file>",
      "the sniffers file (default: $STARGRID_SNIFFERS, or sniffers.yaml in $STARGRID_HOME)",
    )
    .addHelpText("after", "\nExample:\n  stargrid up --submit sdb.yaml")
    .action(up);
}

async function up({ slots, submit, yes, sniffers: file, ...flags }: Flags): Promise<void> {
  const options = await serverOptions(flags);
  const { readSubmission, reviewAndSubmit } = await import("../submit-file.js");
  const { submittedLine } = await import("../review-changes.js");
  const submission = submit && (await readSubmission(submit));
  const { readSniffers } = await import("../../sniffers/sniffers-file.js");
  const { chooseSniffers, configuredSniffers } = await import("../../sniffers/configured.js");
  const chosen = chooseSniffers(await readSniffers(file));
  const { sniffForever } = await import("../../sniffers/sniffer.js");
  const { storeBroker } = await import("../../workers/store-broker.js");
  const { runWorker } = await import("../../workers/worker.js");
  await withStore((store, signal) =>
    serve(store, options, signal, async () => {
      if (submission) console.error(submittedLine(await reviewAndSubmit(store, submission, { yes })));
      const sniffers = configuredSniffers(store, chosen, { daemon: true, signal });
      await runLoops(signal, [
        (ended) => runWorker(storeBroker(store), store.settings, { slots }, ended),
        ...sniffers.map((sniffer) => (ended: AbortSignal) => sniffForever(store, sniffer, ended)),
      ]);
    }),
  );
}
