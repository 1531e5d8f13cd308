import type { Command } from "commander";
import { exitWith } from "../exit.js";
import { runLoops } from "../run-loops.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("move ready records on, patrol, or feed a grid from outside, until stopped")
    .argument("[name...]", "grid, model, spectrum, patrol or one of yours (default: all that are enabled)")
    .option("--once", "make one pass and exit")
    .option(
      "--config <file>",
      "the sniffers file (default: $STARGRID_SNIFFERS, or sniffers.yaml in $STARGRID_HOME)",
    )
    .option("--list", "check the file and list its sniffers, with no server")
    .addHelpText("after", "\nExample:\n  stargrid sniff inbox --once --config sniffers.yaml")
    .action(sniff);
}

async function sniff(
  names: string[],
  flags: { once?: boolean; config?: string; list?: boolean },
): Promise<void> {
  const { readSniffers } = await import("../../sniffers/sniffers-file.js");
  const { chooseSniffers, configuredSniffers } = await import("../../sniffers/configured.js");
  const { sniffForever, sniffOnce } = await import("../../sniffers/sniffer.js");
  const declarations = await readSniffers(flags.config);
  const chosen = chooseSniffers(declarations, names);
  if (flags.list) {
    for (const [name, declared] of declarations) {
      const target = "grid" in declared ? ` into ${declared.grid}` : "";
      console.log(
        `${name.padEnd(16)} ${declared.source}${target}${declared.enabled ? "" : " (not enabled)"}`,
      );
    }
    return;
  }
  await withStore(async (store, signal) => {
    const sniffers = configuredSniffers(store, chosen, { daemon: !flags.once, signal });
    if (!flags.once)
      return runLoops(
        signal,
        sniffers.map((sniffer) => (ended) => sniffForever(store, sniffer, ended)),
      );
    // One sniffer's fault is reported, and does not keep the next from its pass.
    for (const sniffer of sniffers) {
      if (!signal.aborted) await exitWith(() => sniffOnce(store, sniffer, signal));
    }
  });
}
