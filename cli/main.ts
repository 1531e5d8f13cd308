import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { PACKAGE } from "../shared/runtime/package-root.js";
import { exitWith } from "./exit.js";

const program = new Command("stargrid")
  .description(PACKAGE.description)
  .version(PACKAGE.version)
  .showHelpAfterError("(add --help for usage)")
  .addHelpText("after", "\nExample:\n  stargrid init my.yaml && stargrid run my.yaml")
  .exitOverride();

// Each file in commands/ is a command. Only the one that is asked for is loaded, which keeps start-up short.
const names = readdirSync(join(import.meta.dirname, "commands"))
  .filter((file) => file.endsWith(".js"))
  .map((file) => file.slice(0, -".js".length));
const asked = names.filter((name) => name === process.argv[2]);

await exitWith(async () => {
  for (const name of asked.length > 0 ? asked : names) {
    const { define } = await import(`./commands/${name}.js`);
    define(program.command(name));
  }
  await program.parseAsync();
});
