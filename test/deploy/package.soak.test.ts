import { join } from "node:path";
import { test } from "@jest/globals";
import { copyOfSources, expectToWorkInstalled, gitUrlOfSources, npm } from "./installed.js";

test("installed from npm pack, stargrid runs a grid and serves its dashboard", async () => {
  const sources = await copyOfSources();
  const { stdout } = await npm(sources, "pack", "--silent");
  await expectToWorkInstalled(join(sources, stdout.split("\n").at(-1)));
}, 900_000);

test("installed into a project from a git URL, stargrid runs a grid and serves its dashboard", async () => {
  await expectToWorkInstalled(await gitUrlOfSources());
}, 900_000);
