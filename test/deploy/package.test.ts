import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { test } from "@jest/globals";
import { packagePath } from "../../shared/runtime/package-root.js";
import { copyOfSources, expectToWorkInstalled, npm } from "./installed.js";

test("installed from npm pack, stargrid runs a grid and serves its dashboard", async () => {
  const sources = await copyOfSources();
  await symlink(packagePath("node_modules"), join(sources, "node_modules"));
  const { stdout } = await npm(sources, "pack", "--silent");
  await expectToWorkInstalled(join(sources, stdout.split("\n").at(-1)));
}, 600_000);
