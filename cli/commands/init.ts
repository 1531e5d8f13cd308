import { writeFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import type { EngineName } from "../../shared/domain/grid-spec.js";
import { errorCode, InputError, messageOf } from "../../shared/runtime/errors.js";
import { readSettings } from "../../shared/runtime/settings.js";

export function define(command: Command): void {
  command
    .description("write a commented grid file to start from")
    .argument("[file]", "the file to write; it must not exist", "grid.yaml")
    .addOption(
      new Option("--engine <name>", "lte is built in and needs no TLUSTY")
        .choices(["tlusty", "lte"])
        .default("tlusty"),
    )
    .addHelpText("after", "\nExample:\n  stargrid init hot-stars.yaml")
    .action(init);
}

async function init(file: string, { engine }: { engine: EngineName }): Promise<void> {
  const { tlusty } = readSettings();
  const { loadEngine } = await import("../../engines/registry.js");
  const { starterGrid } = await import("../../grids/file/starter-grid.js");
  try {
    await writeFile(file, await starterGrid(file, engine), { flag: "wx" });
  } catch (error) {
    if (errorCode(error) === "EEXIST")
      throw new InputError(`${file} exists, and was left as it is. Give another name.`);
    const cause = errorCode(error) === "ENOENT" ? "its folder does not exist" : messageOf(error);
    throw new InputError(`Cannot write ${file}: ${cause}.`);
  }
  console.log(`Wrote ${file}. Edit it, then give it to "stargrid check" and "stargrid run".`);
  if (!tlusty && (await loadEngine(engine)).installation) {
    console.error(
      'TLUSTY is not set. Point it at your installation, or write "engine: lte" for the built-in engine.',
    );
  }
}
