import { type Command, Option } from "commander";
import type { StageName } from "../../shared/domain/stages.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { positiveInteger } from "../arguments.js";
import { durationMs } from "../duration-flag.js";
import { interruptSignal } from "../interrupt.js";
import { connect, type ServerFlag, serverOption } from "../remote.js";
import { slotsOption } from "../slots.js";
import { withStore } from "../with-store.js";

interface Flags extends ServerFlag {
  stage?: StageName[];
  slots: number;
  memory?: number;
  timeLimit?: number;
  exitWhenIdle?: number;
}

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
    .option(
      "--time-limit <duration>",
      "end within this time, and start only work that fits: 30m, 12h, 1-12:00:00",
      durationMs,
    )
    .option("--exit-when-idle <duration>", "end after this long without work", durationMs)
    .addOption(serverOption())
    .addHelpText(
      "after",
      `
Examples:
  stargrid work --stage model --slots 16
  STARGRID_TOKEN=… stargrid work --server https://grid.example.org`,
    )
    .action(work);
}

async function work({ stage, slots, memory, timeLimit, exitWhenIdle, server }: Flags): Promise<void> {
  const options = {
    stages: stage,
    slots,
    memoryMb: memory,
    timeLimitMs: timeLimit,
    exitWhenIdleMs: exitWhenIdle,
  };
  if (server !== undefined) {
    const signal = interruptSignal();
    const { runRemoteWorker } = await import("../../workers/http-broker.js");
    return runRemoteWorker(await connect(server, "worker"), readSettings(), options, signal);
  }
  await withStore(async (store, signal) => {
    const { storeBroker } = await import("../../workers/store-broker.js");
    const { runWorker } = await import("../../workers/worker.js");
    await runWorker(storeBroker(store), store.settings, options, signal);
  });
}
