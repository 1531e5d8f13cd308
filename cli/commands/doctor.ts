import type { Command } from "commander";
import type { ExamineOptions } from "../examine.js";

export function define(command: Command): void {
  command
    .description("check the settings, servers, programs and stored data, and say how to mend what is wrong")
    .option("--mend", "mend what can be mended; a result whose file is damaged is computed again")
    .option("--quick", "do not read every result's files")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  stargrid doctor --mend")
    .action(async (flags: ExamineOptions) => (await import("../examine.js")).examine(flags));
}
