import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { checkGrid, localInputs } from "../../grids/submit/check.js";
import { tryPrograms } from "../../grids/submit/try-programs.js";
import { newServer } from "../support/api.js";
import { newProject } from "../support/project.js";

const GRID = {
  name: "g",
  axes: { teff: 30000, logg: 5.2 },
  model: { keywords: { ND: 100 } },
  spectrum: { range: [4000, 4100] },
};

test("check, run and submit stop with the program's complaint, and a server runs no program", async () => {
  const project = await newProject({ rules: [{ step: "trial", act: "too-deep" }] });
  const file = await project.writeGrid(GRID);
  for (const command of ["check", "run", "submit"]) {
    expect(await project.cli([command, file])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(
        /line 7: model.keywords.ND: .*"nd.gt.mdepth 100 70".*this build holds 70/,
      ),
    });
  }
  expect(await project.store.grids.countDocuments()).toBe(0);
  expect(await (await newServer(project)).post("/api/check", { text: stringify(GRID) })).toMatchObject({
    points: 1,
  });
});

test("a complaint names its file, a failed model is no complaint, and a foreign program is a warning", async () => {
  const { standIn, store } = await newProject();
  const checked = await checkGrid(stringify(GRID), "g.yaml", localInputs("g.yaml", standIn.dir));
  const trial = async (rule) => {
    await standIn.steer([{ step: "trial", ...rule }]);
    return tryPrograms(checked, store.settings);
  };
  await expect(trial({ act: "bad-atom" })).rejects.toThrow(
    /TLUSTY stops while reading data\/he1.dat.*levels of He 1/,
  );
  await expect(trial({ program: "synspec", act: "crash" })).rejects.toThrow(
    /spectrum: SYNSPEC stops.*End of file/,
  );
  expect(await trial({ act: "nan" })).toEqual([]);
  await writeFile(join(standIn.dir, "tlusty", "tlusty.exe"), "#!/no/such/loader\n");
  expect(await trial({})).toEqual([expect.stringContaining("could not be tried")]);
});
