import { test } from "@jest/globals";
import { expectToWorkInstalled, gitUrlOfSources } from "./installed.js";

test("installed globally from a git URL, stargrid runs a grid and serves its dashboard", async () => {
  await expectToWorkInstalled(await gitUrlOfSources(), { global: true });
}, 600_000);
