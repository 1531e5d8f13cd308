import { type Command, Option } from "commander";
import type { StageName } from "../../shared/routes.js";
import { positiveInteger } from "../arguments.js";
import { slotsOption } from "../slots.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("take work from the streams and run it, until stopped")
    .addOption(new Option("--stage <stage...>", "only these stages").choices(["grid", "model", "spectrum"]))
    .addOption(slotsOption())
    .option(
      "--memory <mb>",
      "the memory that the programs may fill (default: 85% of this machine's)",
      positiveInteger,
    )
    .addHelpText("after", "\nExample:\n  stargrid work --stage model --slots 16")
    .action(({ stage, slots, memory }: { stage?: StageName[]; slots: number; memory?: number }) =>
      withStore(async (store, signal) => {
        const { storeBroker } = await import("../../workers/store-broker.js");
        const { runWorker } = await import("../../workers/worker.js");
        await runWorker(
          storeBroker(store),
          store.settings,
          { stages: stage, slots, memoryMb: memory },
          signal,
        );
      }),
    );
}
