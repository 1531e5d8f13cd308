import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { exportGrid } from "../../export/export-grid.js";
import { sha256 } from "../../shared/domain/digest.js";
import { dashboardLink, newServer, TOKENS } from "../support/api.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

const grid = { name: "g", axes: { teff: 30000, logg: [5.2, 5.4] }, spectrum: { range: [4000, 4100] } };
const withLines = (linelist) => ({ ...grid, spectrum: { ...grid.spectrum, linelist } });
const LINES = "  405.0000  6.01  -1.000   1000.000  0.5   25691.0  1.5  0.00  0.00  0.00 0\n";

test("a grid file posted as plain text is checked, with its mistakes by line, and submitted", async () => {
  const project = await newProject();
  const { request } = await newServer(project);
  const send = async (path, body) =>
    (
      await request("POST", path, { body, headers: { "content-type": "application/x-www-form-urlencoded" } })
    ).json();
  expect(await send("/api/check", "name: g\naxis: {}\n")).toEqual({
    kind: "bad_input",
    error: expect.stringContaining("grid.yaml, line 2"),
  });
  expect(await send("/api/check", stringify(grid))).toMatchObject({ points: 2, replaces: false });
  expect(await project.store.grids.countDocuments()).toBe(0);
  expect(await send("/api/grids", stringify(grid))).toMatchObject({ grid: "g", points: 2, change: "new" });
  expect(await send("/api/check", stringify(grid))).toMatchObject({ replaces: true });
});

test("a name in a grid means an upload, and never a file of the server", async () => {
  const project = await newProject();
  const { post, client } = await newServer(project);
  const onServer = join(project.folder, "lines.dat");
  writeFileSync(onServer, LINES);
  const check = (name, extra = {}) => post("/api/check", { text: stringify(withLines(name)), ...extra });
  await expect(check(onServer)).rejects.toThrow("There is no file");
  await expect(check("package.json")).rejects.toThrow("There is no file");
  await expect(check("l", { files: { l: onServer } })).rejects.toThrow("SHA-256");
  await expect(check("l", { files: { l: sha256(LINES) } })).rejects.toThrow("l has not been uploaded");
  await expect(check("l", { installation: { "data/../../x": sha256(LINES) } })).rejects.toThrow(
    "an installation holds",
  );

  const upload = await client(TOKENS.control).call("POST", "/api/uploads", { content: Buffer.from(LINES) });
  expect(upload).toEqual({ sha256: sha256(LINES), length: LINES.length });
  expect(await check("./l", { files: { l: upload.sha256 } })).toMatchObject({ points: 2 });
  expect(await check(`sha256:${upload.sha256}`)).toMatchObject({ points: 2 });
  expect(await project.store.db.collection("fs.files").countDocuments()).toBe(0);
});

test("a line list that covers little of the range is a warning, in the command and the API", async () => {
  const project = await newProject();
  const { post, client, cli } = await newServer(project);
  const upload = await client(TOKENS.control).call("POST", "/api/uploads", { content: Buffer.from(LINES) });
  const sent = { text: stringify(withLines("l")), files: { l: upload.sha256 } };
  for (const path of ["/api/check", "/api/grids"])
    expect((await post(path, sent)).warnings).toContainEqual(expect.stringContaining("l covers only"));

  writeFileSync(join(project.folder, "l"), LINES);
  const file = await project.writeGrid(withLines("l"));
  const runs = [project.cli(["check", file]), project.cli(["submit", file]), cli(["submit", file])];
  for (const { stderr } of await Promise.all(runs)) expect(stderr.match(/l covers only/g)).toHaveLength(1);
});

test("a cut upload leaves nothing, and an unused one goes after a day", async () => {
  const project = await newProject();
  const folder = join(project.env.STARGRID_HOME, "uploads", project.env.STARGRID_PROJECT);
  mkdirSync(folder, { recursive: true });
  for (const name of ["old", "new"]) writeFileSync(join(folder, name), "");
  utimesSync(join(folder, "old"), 0, 0);
  const { client } = await newServer(project);
  async function* cut() {
    yield Buffer.alloc(1000);
    await until(() => readdirSync(folder).length === 2);
    throw new Error("cut");
  }
  await expect(client(TOKENS.control).call("POST", "/api/uploads", { content: cut() })).rejects.toThrow(
    "cut",
  );
  await until(() => readdirSync(folder).length === 1);
  expect(readdirSync(folder)).toEqual(["new"]);
});

test("the commands do through a server what they do without one", async () => {
  const project = await newProject({ env: { TLUSTY: "" } });
  const { folder, standIn, store } = project;
  const { cli, startWorker } = await newServer(project);
  writeFileSync(join(folder, "lines.dat"), LINES);
  const file = await project.writeGrid({ ...withLines("lines.dat"), name: "a/b $c" });
  const withTlusty = { TLUSTY: standIn.dir };
  expect(await cli(["submit", file], withTlusty)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("upload"),
  });
  expect(await cli(["submit", file])).toMatchObject({
    stdout: expect.stringContaining("unchanged"),
    stderr: expect.not.stringContaining("upload"),
  });
  expect((await project.cli(["submit", file], withTlusty)).stdout).toContain("unchanged");

  expect((await cli(["pause", "a/b $c"])).stdout).toBe("Paused a/b $c.");
  expect((await cli(["status"], { STARGRID_TOKEN: TOKENS.read })).stdout).toContain("paused");
  expect(await cli(["resume", "a/b $c"], { STARGRID_TOKEN: TOKENS.read })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("needs the control token"),
  });
  await cli(["resume", "a/b $c"]);
  project.startSniffers();
  startWorker();
  const status = await project.done("a/b $c");
  expect(JSON.parse((await cli(["status", "a/b $c", "--json"])).stdout)).toMatchObject({
    ...status,
    spectra: 2,
  });

  const show = ["show", "a/b $c", "logg=5.4"];
  const [far, near] = await Promise.all([
    cli([...show, "--out", "far"]),
    project.cli([...show, "--out", "near"]),
  ]);
  expect(far.stdout).toBe(near.stdout);
  const tree = (name) => readdirSync(join(folder, name), { recursive: true }).sort();
  expect(tree("far")).toEqual(tree("near"));

  expect((await cli(["export", "a/b $c", "--format", "fits", "--out", "fits"])).stdout).toContain(
    "Wrote 2 spectra",
  );
  expect((await cli(["retry", "a/b $c", "logg=5..6"])).stdout).toContain("ready again: 0");
  expect((await cli(["delete", "a/b $c"])).exitCode).toBe(0);
  expect(await store.models.countDocuments()).toBe(0);
  expect(await cli(["stop", "a/b $c"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no grid named"),
  });
});

test("up computes the grid that it starts with, and never prints a token that the user chose", async () => {
  const project = await newProject({ env: { STARGRID_TOKEN: TOKENS.control } });
  const child = project.cli(["up", "--port", "0", "--submit", await project.writeGrid(grid)]);
  const { origin } = await dashboardLink(child);
  const headers = { authorization: `Bearer ${TOKENS.control}` };
  await until(async () => (await (await fetch(`${origin}/api/grids/g`, { headers })).json()).spectra === 2);
  child.kill("SIGINT");
  const { exitCode, stdout, stderr } = await child;
  expect(exitCode).toBe(0);
  expect(stdout + stderr).not.toContain(TOKENS.control);
});

test("uploaded models are imported, and one that was not uploaded is not sought on the server", async () => {
  const project = await newProject();
  const { cli, post, client } = await newServer(project);
  await project.compute({ name: "g", axes: { teff: 30000, logg: 5.2 } });
  await exportGrid(project.store, "g", { format: "tlusty" }, join(project.folder, "models"));
  const folder = join(project.folder, "models", "teff30000_logg5.2");
  const imported = await cli(["import", folder, "--grid", "seeds", "--json"]);
  expect(JSON.parse(imported.stdout)).toMatchObject({ imported: 1, refused: [] });
  expect(await project.store.models.findOne({ grid: "seeds" })).toMatchObject({ imported: true });

  const upload = async (content) =>
    (await client(TOKENS.control).call("POST", "/api/uploads", { content })).sha256;
  const input = readFileSync(join(folder, "input.5"));
  const report = await post("/api/grids/other/imports", {
    files: { [join(folder, "model.5")]: await upload(input) },
  });
  expect(report).toMatchObject({ imported: 0, refused: [expect.anything()] });
});
