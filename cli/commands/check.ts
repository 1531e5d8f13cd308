import type { Command } from "commander";
import type { CheckedGrid } from "../../grids/submit/check.js";
import type { Estimate } from "../../grids/submit/cost-notes.js";
import { counted } from "../../shared/domain/counted.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { printWarnings } from "../warnings.js";

export function define(command: Command): void {
  command
    .description("validate a grid file and count its points, with no server and no computing")
    .argument("<file>", "the grid file")
    .option("--json", "print one JSON object")
    .addHelpText("after", "\nExample:\n  stargrid check configs/sdb.yaml")
    .action(check);
}

async function check(file: string, options: { json?: boolean }): Promise<void> {
  const { checkGrid, localInputs, readGridFile } = await import("../../grids/submit/check.js");
  const { reportCheck } = await import("../../grids/submit/check-report.js");
  const settings = readSettings();
  const checked = await checkGrid(await readGridFile(file), file, localInputs(file, settings.tlusty));
  const report = await reportCheck(settings, checked);
  const { estimate, warnings } = report;
  printWarnings(warnings);
  if (options.json) return console.log(JSON.stringify(report));
  console.log(
    [
      ...(await describe(checked)),
      ...describeEstimate("Models", estimate.models),
      ...describeEstimate("Spectra", estimate.spectra),
    ].join("\n"),
  );
  if (!settings.tlusty && checked.engine.installation) {
    console.error("TLUSTY is not set, so the programs and their atomic data were not checked.");
  }
}

async function describe({ spec, points, bounds, impossible }: CheckedGrid): Promise<string[]> {
  const { formatParams } = await import("../../shared/domain/params.js");
  const row = (name: string, text: string) => `  ${name.padEnd(9)}${text}`;
  const lines = [`${spec.name}: ${points} ${points === 1 ? "point" : "points"}, ${spec.engine} engine`];
  for (const [axis, [min, max]] of Object.entries(bounds)) {
    lines.push(row(axis, min === max ? `${min}` : `${min} to ${max}`));
  }
  const { spectrum } = spec;
  lines.push(row("spectra", spectrum ? `${spectrum.range.join(" to ")} Å in ${spectrum.medium}` : "none"));
  if (impossible.count > 0) {
    lines.push(`${counted(impossible.count)} of them can have no model and will fail at once, such as:`);
    for (const { params, reason } of impossible.examples) lines.push(`  ${formatParams(params)}: ${reason}`);
  }
  return lines;
}

function describeEstimate(what: string, estimate: Estimate | null): string[] {
  if (!estimate) return [];
  const { cpu_s, bytes, based_on } = estimate;
  const [unit, size] = bytes >= 1e12 ? ["TB", 1e12] : bytes >= 1e9 ? ["GB", 1e9] : ["MB", 1e6];
  const disk = `${Number((bytes / size).toPrecision(2))} ${unit}`;
  return [
    `${what}: about ${formatDuration(cpu_s)} of CPU and ${disk}, judging by ${counted(based_on)} computed before`,
  ];
}
