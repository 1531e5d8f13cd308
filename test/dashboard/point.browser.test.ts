import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { exportGrid } from "../../export/export-grid.js";
import { importModels } from "../../grids/import/import.js";
import { localInputs } from "../../grids/submit/check.js";
import { unzipFolder } from "../../shared/files/zip.js";
import { newServer } from "../support/api.js";
import { newProject } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { open } from "./page.js";

const STAR = { teff: 30000, logg: 5.4, loghe: -2, vturb: 0 };
const ADDRESS = "/grids/sdb/teff=30000,logg=5.4,loghe=-2,vturb=0";
const STEM = "teff30000_logg5.4_loghe-2_vturb0";
const GRID = { name: "sdb", axes: STAR, spectrum: { range: [4000, 4200] } };

async function computed(grid = GRID) {
  const project = await newProject();
  await project.compute(grid);
  return { project, ...(await open(await newServer(project))) };
}

/** Imports the model at `STAR` as mine.7, with its `.5` changed by `edit`. */
async function importAgain({ store, folder, standIn }, grid, edit = (input) => input) {
  const { path } = await exportGrid(store, "sdb", { format: "tlusty" }, join(folder, "models"));
  const inModel = (name) => join(path, STEM, name);
  await copyFile(inModel("model.7"), inModel("mine.7"));
  await writeFile(inModel("mine.5"), edit(await readFile(inModel("input.5"), "utf8")));
  const inputs = localInputs(inModel("any"), standIn.dir);
  await importModels(store, { grid, names: ["mine.5", "mine.7"], inputs });
}

test("a computed point and an import at its parameters each open, and each downloads its own spectrum", async () => {
  const { project, page, button, see, visit, download } = await computed();
  await importAgain(project, "sdb");
  expect(await project.compute(GRID)).toMatchObject({ spectra: 2, failed: 0 });
  async function expectOwnSpectrum(imported) {
    const record = await project.store.spectra.findOne({ imported: imported || { $ne: true } });
    await button("Download spectrum").click();
    const { name, text } = await download(() => button("Download").click());
    expect(name).toBe(`${STEM}.txt`);
    expect(text).toContain(`# rec_id: ${record._id}\n`);
    expect(text).not.toContain("interpolated");
  }
  await visit(ADDRESS);
  await see("Converged");
  await expectOwnSpectrum(false);
  await page.getByRole("link", { name: "an imported model" }).click();
  await see("This model was imported");
  await expectOwnSpectrum(true);
  await page.getByRole("link", { name: "a computed point" }).click();
  await see("Converged");
});

test("an import's heading names its file, and leaves its metals to the composition", async () => {
  const { project, page, see, visit } = await computed();
  const metals = " 1 1e-6 0\n".repeat(28);
  await importAgain(project, "old", (input) =>
    input.replace(/\d+ +! NATOMS/, "30").replace("* iat", `${metals}* iat`),
  );
  await visit("/grids/old");
  await page.locator(".kiel .u-over").click();
  await see(/Cu -6, Zn -6; all other elements absent/);
  expect(await page.locator("h1").textContent()).toBe(
    "mine.7: Teff = 30000 K, log g = 5.4, log He/H = −2, vturb = 0 km/s",
  );
});

test("a downloaded run repeats by itself, and a run whose log was not kept shows none", async () => {
  const { project, page, button, see, visit, download } = await computed();
  await project.store.models.updateOne({}, { $unset: { "attempts.0.scene": "" } });
  await visit(ADDRESS);
  await page.locator(".log").waitFor();
  const folder = tempFolder();
  await unzipFolder((await download(() => button("Download run").click())).path, folder);
  const { stdout } = await execa("sh", ["-c", "ls | wc -l && sh */run.sh && cat */repeated.6"], {
    cwd: folder,
  });
  expect(stdout).toMatch(/^1\n\s*\S/);

  await page.getByRole("radio").first().check();
  await see("were not kept");
  expect(await page.locator(".log").count()).toBe(0);
});

test("a hidden neighbour stays hidden when the list of neighbours changes", async () => {
  const { project, page, visit } = await computed({
    ...GRID,
    axes: { ...STAR, teff: [28000, 30000, 32000], logg: [5.4, 5.6] },
  });
  const neighbour = (name) => page.getByRole("checkbox", { name });
  await visit(`${ADDRESS}?neighbours`);
  await neighbour(/32000/).uncheck();
  await project.store.points.updateMany({ "params.teff": 28000 }, { $set: { _is_enable: 0 } });
  await neighbour(/28000/).waitFor({ state: "detached" });
  expect([await neighbour(/32000/).isChecked(), await neighbour(/5\.6/).isChecked()]).toEqual([false, true]);
});
