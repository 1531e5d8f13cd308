import type { Command } from "commander";
import type { InputFiles } from "../../engines/engine.js";
import type { ImportReport } from "../../grids/import/import.js";
import { counted } from "../../shared/domain/counted.js";
import { InputError } from "../../shared/runtime/errors.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { Exit } from "../exit.js";
import { connect, gridPath, LONG_WAIT, type ServerFlag, serverOption } from "../remote.js";
import { withStore } from "../with-store.js";

interface Flags extends ServerFlag {
  grid: string;
  replace?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("bring in your own TLUSTY models, as seeds and as inputs for spectra")
    .argument("<path...>", ".5 or .7 files, gzipped or not, or folders of them")
    .requiredOption("--grid <name>", "the grid to add them to; a new name creates one")
    .option("--replace", "let a model take the place of one imported earlier at the same parameters")
    .option("--json", "print the report as JSON")
    .addOption(serverOption())
    .addHelpText("after", "\nExample:\n  stargrid import old-models/ --grid old")
    .action(async (paths: string[], flags: Flags) => {
      const { listFiles } = await import("../../grids/import/import-files.js");
      const { localInputs } = await import("../../grids/submit/check.js");
      const { names, refused } = await listFiles(paths);
      if (names.length + refused.length === 0)
        throw new InputError(`There are no .5, .7 or .8 files in ${paths.join(", ")}.`);
      const inputs = localInputs("", readSettings().tlusty);
      const report = await (flags.server === undefined
        ? importHere(names, inputs, flags)
        : importThrough(flags.server, names, inputs, flags));
      report.refused.unshift(...refused);
      console.log(flags.json ? JSON.stringify(report, null, 2) : reportLines(report).join("\n"));
      const used = report.imported + report.unchanged + report.replaced;
      if (used === 0) process.exitCode = Exit.BadInput;
      else if (report.refused.length > 0) process.exitCode = Exit.Failed;
    });
}

async function importHere(names: string[], inputs: InputFiles, { grid, replace }: Flags) {
  const { importModels } = await import("../../grids/import/import.js");
  const bar = (await import("../progress.js")).progressBar(grid);
  return withStore((store, signal) =>
    importModels(store, { grid, names, inputs, replace, onProgress: bar.update }, signal).finally(bar.stop),
  );
}

/** The models are read here first, to learn which keyword files and atoms must go with them. */
async function importThrough(url: string, names: string[], inputs: InputFiles, { grid, replace }: Flags) {
  const client = await connect(url, "control");
  const { pairFiles } = await import("../../grids/import/import-files.js");
  const { readModels } = await import("../../grids/import/import-read.js");
  const { noting } = await import("../../grids/submit/check.js");
  const { uploadFiles } = await import("../remote-submit.js");
  const { pairs, refused } = pairFiles(names);
  const found: Record<string, string> = {};
  const locate = noting(found, inputs.locate);
  for await (const read of readModels(pairs, { ...inputs, locate }, readSettings().scratch)) {
    if (!("reason" in read)) continue;
    refused.push(read);
    const { input, model } = pairs.find((pair) => pair.model === read.file) ?? {};
    for (const name of [input, model]) for (const ending of ["", ".gz"]) delete found[`${name}${ending}`];
  }
  const json = { files: await uploadFiles(client, found), replace };
  const report = await client.call<ImportReport>("POST", `${gridPath(grid)}/imports`, { ...LONG_WAIT, json });
  return { ...report, refused: [...refused, ...report.refused] };
}

function reportLines({ grid, imported, unchanged, replaced, refused, notes }: ImportReport): string[] {
  const counts = Object.entries({ imported, replaced, unchanged, "not used": refused.length })
    .filter(([name, count]) => count > 0 || name === "imported")
    .map(([name, count]) => `${counted(count)} ${name}`);
  const which = ([first, ...more]: string[]) =>
    more.length > 0 ? `${first} and ${counted(more.length)} more` : first;
  return [
    ...refused.map(({ file, reason }) => `Not used: ${reason.startsWith(file) ? "" : `${file}: `}${reason}`),
    ...notes.map(({ note, files }) => `Note on ${which(files)}: ${note}`),
    `${grid}: ${counts.join(", ")}.${imported + replaced > 0 ? " stargrid does not judge imported models." : ""}`,
  ];
}
