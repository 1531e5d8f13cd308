import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";
import { until } from "../support/until.js";
import { feedingProject, GRID } from "./sources/feeding.js";

/** Runs a script as cron does: from another folder, with nothing but the name of its settings. */
async function cronOf({ folder, env, config }) {
  const settings = Object.entries({ ...env, STARGRID_NODE: process.execPath, STARGRID_SNIFFERS: config })
    .filter(([name]) => name.startsWith("STARGRID_"))
    .map(([name, value]) => `${name}='${value}'\n`);
  const STARGRID_ENV = join(folder, "env");
  await writeFile(STARGRID_ENV, settings.join(""));
  const options = { cwd: "/", env: { STARGRID_ENV }, extendEnv: false, reject: false };
  return (script, ...args) => execa(packagePath("sniffers", `${script}.sh`), args, options);
}
const SILENT = { exitCode: 0, stdout: "", stderr: "" };

test("the scripts alone take a fed grid to its end, in silence", async () => {
  const project = await feedingProject(() => ({ source: "file", path: "p.csv" }));
  const cron = await cronOf(project);
  expect(await cron("sniff", "in", "grid")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("p.csv"),
  });
  await writeFile(join(project.folder, "p.csv"), "teff,logg\n30000,5.5\n31000,5.5\n");
  await project.submit({ ...GRID, spectrum: { range: [4000, 4100] } });
  project.startWorker();
  const reaches = (wanted) => until(async () => wanted(await project.status("g")));
  expect(await cron("sniff", "in")).toMatchObject(SILENT);
  await until(() => project.store.grids.findOne({ _ch001: { $ne: 1 } }));
  expect(await cron("grid")).toMatchObject(SILENT);
  await reaches(({ state }) => state === "running");
  expect(await Promise.all([cron("model"), cron("model")])).toMatchObject([SILENT, SILENT]);
  await reaches(({ models }) => models === 2);
  expect(await Promise.all([cron("spectrum"), cron("patrol")])).toMatchObject([SILENT, SILENT]);
  expect(await project.done("g")).toMatchObject({ points: 2, spectra: 2 });
});

test.each(["file", "collection", "channel"])(
  "a %s source that is killed and overlaps itself gives each point once",
  async (source) => {
    const stars = Array.from({ length: 400 }, (_, i) => ({ teff: 30000 + i, logg: 5, _is_enable: 1 }));
    const project = await feedingProject(({ store }) => ({
      source,
      batch_size: 20,
      ...(source === "file" ? { path: "p.jsonl" } : { database: store.db.databaseName, collection: "stars" }),
      ...(source === "channel" && { channel: "_ch002" }),
    }));
    const { store, pass } = project;
    await writeFile(join(project.folder, "p.jsonl"), stars.map((star) => JSON.stringify(star)).join("\n"));
    const { insertedCount } = await store.db.collection("stars").insertMany(stars);
    const killed = (await cronOf(project))("sniff", "in");
    await until(() => store.db.collection("fed_points").findOne());
    killed.kill("SIGKILL");
    await killed;
    await store.db
      .collection("stars")
      .updateMany({ _ch002: 1 }, { $set: { "_ch002_claim.at": new Date(0) } });
    await Promise.all([pass(), pass()]);
    expect(await project.teffs()).toHaveLength(insertedCount);
    expect(await project.status("g")).toMatchObject({ points: insertedCount });
  },
);
