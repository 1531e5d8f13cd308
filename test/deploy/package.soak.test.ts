import { test } from "@jest/globals";
import { execa } from "execa";
import { copyOfSources, expectToWorkInstalled } from "./installed.js";

test("installed from a git URL, stargrid runs a grid and serves its dashboard", async () => {
  const cwd = await copyOfSources();
  const git = execa({ cwd });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm sources`;
  await expectToWorkInstalled(`git+file://${cwd}`);
}, 900_000);
