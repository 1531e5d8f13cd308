import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

const grid = {
  name: "g",
  axes: { teff: [30000, 32000], logg: [5.2, 5.4] },
  spectrum: { range: [4000, 4100] },
};

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("run takes a grid through all three stages, and a second run computes nothing", async () => {
  const { cli, writeGrid, store, standIn } = await newProject();
  const file = await writeGrid(grid);
  const first = await cli(["run", file, "--json"]);
  expect(first.exitCode).toBe(0);
  const summary = JSON.parse(first.stdout);
  expect(summary).toMatchObject({ grid: "g", points: 4, models: 4, spectra: 4, failed: 0 });
  expect(first.stderr).toContain("4/4 models");
  for (const collection of [store.points, store.models]) {
    expect(await collection.countDocuments({ grid: "g", _is_enable: 1, _ch001: 2, _ch001_cnt: 2 })).toBe(4);
  }
  expect(
    await store.spectra.countDocuments({ _is_enable: 1, _ch001: 0, "params.teff": { $gte: 31000 } }),
  ).toBe(2);
  expect(await store.snifferLog.findOne({ sniffer: "model" })).toMatchObject({
    duration: expect.any(Number),
    msg: expect.any(String),
  });

  const runs = (await standIn.runs()).length;
  const second = await cli(["run", file, "--json"]);
  expect(JSON.parse(second.stdout)).toMatchObject({ spectra: 4, engine_cpu_s: summary.engine_cpu_s });
  expect(await standIn.runs()).toHaveLength(runs);
});

test("a failed point sets the exit status, is explained, and can be repeated by hand and retried", async () => {
  const { cli, writeGrid, folder, standIn } = await newProject({
    rules: [{ teff: 32000, logg: 5.4, act: "nan" }],
  });
  const file = await writeGrid(grid);
  const run = await cli(["run", file]);
  expect(run.exitCode).toBe(1);
  expect(run.stdout).toMatch(/3\/4 models, 3 spectra, 1 failed/);
  expect(run.stdout).toMatch(/teff=32000 logg=5.4: no model\. .+/);

  const show = await cli(["show", "g", "teff=32000", "logg=5.4", "--out", "runs"]);
  expect(show.stdout).toContain("Model: failed");
  const runFolder = join(folder, "runs", readdirSync(join(folder, "runs"))[0]);
  await execa("sh", ["run.sh"], { cwd: runFolder });
  expect(existsSync(join(runFolder, "fort.9"))).toBe(true);

  await standIn.steer([]);
  expect((await cli(["retry", "g"])).stdout).toContain("ready again: 1");
  expect((await cli(["run", file])).exitCode).toBe(0);
});

test.each(["SIGINT", "SIGTERM"])(
  "%s hands work back free, leaves no child, and the next run resumes",
  async (signal) => {
    const { cli, writeGrid, store, standIn, env } = await newProject({ rules: [{ step: "nl", gate: true }] });
    const file = await writeGrid(grid);
    const run = cli(["run", file, "--slots", "2"]);
    await until(async () => (await standIn.runs()).filter(({ step }) => step === "nl").length === 2);
    run.kill(signal);
    expect((await run).exitCode).toBeGreaterThan(128);
    expect(await store.points.countDocuments({ _ch001: 0, _ch001_attempts: { $exists: false } })).toBe(4);
    expect((await standIn.runs()).filter(({ pid }) => isAlive(pid))).toEqual([]);
    expect(readdirSync(env.STARGRID_SCRATCH)).toEqual([]);

    await standIn.openGate();
    expect(JSON.parse((await cli(["run", file, "--json"])).stdout)).toMatchObject({ spectra: 4, failed: 0 });
  },
);

test("after kill -9 the next run on the host takes over without waiting for the lease", async () => {
  const { cli, writeGrid, standIn, env } = await newProject({
    rules: [{ gate: true }],
    env: { STARGRID_LEASE_S: "120" },
  });
  const file = await writeGrid({ ...grid, axes: { teff: 30000, logg: 5.2 } });
  const run = cli(["run", file]);
  await until(async () => (await standIn.runs()).length === 1);
  run.kill("SIGKILL");
  await run;
  await standIn.openGate();
  expect((await cli(["run", file])).exitCode).toBe(0);
  expect(readdirSync(env.STARGRID_SCRATCH)).toEqual([]);
});

test("run returns when its grid is stopped", async () => {
  const { cli, writeGrid, standIn } = await newProject({ rules: [{ gate: true }] });
  const run = cli(["run", await writeGrid(grid), "--slots", "1", "--json"]);
  await until(async () => (await standIn.runs()).length === 1);
  expect((await cli(["stop", "g"])).exitCode).toBe(0);
  await standIn.openGate();
  expect(JSON.parse((await run).stdout)).toMatchObject({ state: "stopped", models: 1 });
});

test("run ends with the reason when this machine cannot run the programs", async () => {
  const { cli, writeGrid, standIn, store } = await newProject();
  await execa("sh", ["-c", String.raw`printf '\177ELF\0\0\0\0' > tlusty/tlusty.exe`], { cwd: standIn.dir });
  const run = await cli(["run", await writeGrid(grid)]);
  expect(run.exitCode).toBe(1);
  expect(run.stdout).toMatch(/No node fits.*cannot run on this machine/);
  expect(await store.points.countDocuments({ _ch001: 0, _ch001_attempts: { $exists: false } })).toBe(4);
});

test("separate roles finish a grid, on a worker with no TLUSTY, and later submissions need none", async () => {
  const { cli, writeGrid, done } = await newProject();
  const bare = { TLUSTY: "" };
  const refused = await cli(["submit", await writeGrid(grid)], bare);
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toMatch(/TLUSTY is not set[\s\S]*tlusty\/tlusty\.exe/);

  expect((await cli(["submit", await writeGrid(grid)])).exitCode).toBe(0);
  cli(["work"], bare);
  cli(["sniff", "grid", "model", "spectrum", "patrol"], bare);
  expect(await done("g")).toMatchObject({ spectra: 4 });
  const other = await writeGrid({ ...grid, name: "h", axes: { teff: 34000, logg: 5.2 } });
  expect((await cli(["submit", other], bare)).exitCode).toBe(0);
  expect(await done("h")).toMatchObject({ spectra: 1 });
});

test.each([
  [["status", "nope"], /no grid named "nope"/],
  [["show", "g", "teff=3,5"], /"teff=3,5" is not a parameter/],
  [["run", "absent.yaml"], /no file absent.yaml/],
  [["work", "--slots", "0"], /whole number/],
  [["sniff", "nope"], /no sniffer "nope"/],
  [["frobnicate"], /unknown command/],
])("%j is bad usage, with a message and no stack trace", async (args, message) => {
  const { exitCode, stderr } = await (await newProject()).cli(args);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});
