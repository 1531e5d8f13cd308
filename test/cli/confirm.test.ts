import { expect, test } from "@jest/globals";
import { newProject } from "../support/project.js";

const gridOf = (teff) => ({ name: "g", axes: { teff, logg: 5.2 } });
/** Makes the command take its pipes for a terminal. */
const TERMINAL = {
  NODE_OPTIONS: "--import=data:text/javascript,process.stdin.isTTY=process.stderr.isTTY=true",
};

test("on a terminal, finished results are retired or deleted only with consent", async () => {
  const { compute, cli, writeGrid, store } = await newProject();
  await compute(gridOf(30000));
  const answering = (answer, ...args) => {
    const child = cli(args, TERMINAL);
    child.stdin.end(answer);
    return child;
  };
  const file = await writeGrid(gridOf(32000));
  const refused = await answering("\n", "run", file);
  expect(refused.stderr).toMatch(/1 new, 0 kept, 0 recomputed, 1 removed.*retires 1 model\..*\[y\/N\]/s);
  expect(refused.exitCode).toBe(1);
  expect((await answering("", "delete", "g")).stderr).toMatch(/with its 1 model.*Nothing was changed/);
  expect(await store.grids.findOne()).toMatchObject({ revision: 1, _is_enable: 1 });

  expect((await answering("y\n", "submit", file)).stdout).toContain("(changed)");
  expect((await answering("", "delete", "g", "--yes")).stdout).toBe("Deleted g.");
});
