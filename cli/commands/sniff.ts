import type { Command } from "commander";
import { InputError } from "../../shared/errors.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("move ready records on, or patrol, until stopped")
    .argument("<name...>", "grid, model, spectrum or patrol")
    .option("--once", "make one pass and exit")
    .addHelpText("after", "\nExample:\n  stargrid sniff model --once")
    .action((names: string[], { once }: { once?: boolean }) =>
      withStore(async (store, signal) => {
        const { pipelineSniffers } = await import("../../sniffers/pipeline.js");
        const { sniffForever, sniffOnce } = await import("../../sniffers/sniffer.js");
        const known = pipelineSniffers(store, { daemon: !once });
        const sniffers = names.map((name) => {
          const sniffer = known.find((candidate) => candidate.name === name);
          if (sniffer) return sniffer;
          throw new InputError(
            `There is no sniffer "${name}". There are: ${known.map((each) => each.name).join(", ")}.`,
          );
        });
        if (once) for (const sniffer of sniffers) await sniffOnce(store, sniffer, signal);
        else await Promise.all(sniffers.map((sniffer) => sniffForever(store, sniffer, signal)));
      }),
    );
}
