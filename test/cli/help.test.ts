import { readdirSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { Command } from "commander";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";

const names = readdirSync(packagePath("cli", "commands")).map((file) => file.replace(".ts", ""));

test.each(names)("the help of %s has an example", async (name) => {
  let help = "";
  const command = new Command(name).configureOutput({ writeOut: (text) => (help += text) });
  (await import(`../../cli/commands/${name}.js`)).define(command);
  command.outputHelp();
  expect(help).toMatch(new RegExp(`Examples?:\\n.*stargrid ${name}`));
});

test("--help loads no library but the one that parses the command line", async () => {
  const { stdout, stderr } = await execa(process.execPath, [packagePath("bin", "stargrid.js"), "--help"], {
    env: { NODE_DEBUG: "esm" },
  });
  const libraries = [...stderr.matchAll(/Storing file:\S*\/node_modules\/([^/]+)/g)].map(([, name]) => name);
  expect(stdout).toContain("interpolate");
  expect([...new Set(libraries)]).toEqual(["commander"]);
});
