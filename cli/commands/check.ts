import type { Command } from "commander";
import type { CheckReport, ServerCheckReport } from "../../grids/submit/check-report.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { interruptSignal } from "../interrupt.js";
import { connect, type ServerFlag, serverOption } from "../remote.js";
import { printWarnings } from "../warnings.js";

export function define(command: Command): void {
  command
    .description("validate a grid file, count its points, and try your programs on its inputs")
    .argument("<file>", "the grid file")
    .option("--json", "print one JSON object")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid check configs/sdb.yaml")
    .action(async (file: string, { json, server }: ServerFlag & { json?: boolean }) => {
      const report = await (server === undefined ? checkHere(file) : checkThrough(server, file));
      printWarnings(report.warnings);
      console.log(
        json ? JSON.stringify(report) : (await import("../check-text.js")).checkLines(report).join("\n"),
      );
    });
}

async function checkHere(file: string): Promise<CheckReport> {
  const { checkGrid, localInputs, readGridFile } = await import("../../grids/submit/check.js");
  const { reportCheck } = await import("../../grids/submit/check-report.js");
  const { tryPrograms } = await import("../../grids/submit/try-programs.js");
  const settings = readSettings();
  const checked = await checkGrid(await readGridFile(file), file, localInputs(file, settings.tlusty));
  if (settings.tlusty) checked.warnings.push(...(await tryPrograms(checked, settings, interruptSignal())));
  else if (checked.engine.installation)
    console.error("TLUSTY is not set, so the programs and their atomic data were not checked.");
  return reportCheck(settings, checked);
}

async function checkThrough(url: string, file: string): Promise<ServerCheckReport> {
  const { sendForCheck } = await import("../remote-submit.js");
  return (await sendForCheck(await connect(url, "control"), file)).report;
}
