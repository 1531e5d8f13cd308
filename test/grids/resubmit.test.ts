import { appendFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { Feed } from "../../grids/feed/feed.js";
import { localInputs } from "../../grids/submit/check.js";
import { planRestore } from "../../grids/submit/plan.js";
import { gridFileAt, listRevisions } from "../../grids/submit/revisions.js";
import { planSubmission, prepareSubmission, submitGrid } from "../../grids/submit/submit.js";
import { addPoints } from "../../stages/grid/add-points.js";
import { fedId, fedPoints } from "../../stages/grid/fed-points.js";
import { loadDatabase, STORED } from "../stored/stored-database.js";
import { newServer } from "../support/api.js";
import { newProject } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { makeStandIn } from "../support/stand-in.js";

const GRID = { name: "g", axes: { teff: [30000, 32000], logg: 5.2 }, spectrum: { range: [4000, 4100] } };
const LINES = "  405.0000  6.01  -1.000   1000.000  0.5   25691.0  1.5  0.00  0.00  0.00 0\n";

async function setUp() {
  const project = await newProject();
  const prepare = (grid, tlusty) =>
    prepareSubmission(stringify(grid), "g.yaml", localInputs(join(project.folder, "g.yaml"), tlusty), tlusty);
  return {
    ...project,
    changesTo: async (grid, tlusty = project.standIn.dir) =>
      (await planSubmission(project.store, await prepare(grid, tlusty))).changes,
    submitWith: async (grid, tlusty) => submitGrid(project.store, await prepare(grid, tlusty)),
  };
}
const anotherBuild = async () => (await makeStandIn(tempFolder("tlusty"))).dir;

test("a plan counts new, kept, recomputed and removed points, says why, and stores nothing", async () => {
  const { compute, changesTo, store } = await setUp();
  await compute(GRID);
  const recipes = await store.recipes.countDocuments();
  const all = { kept: 0, recomputed: 2, spectra_only: 0, retired: { models: 2, spectra: 2 } };
  const cases = [
    [{ priority: 2 }, { kept: 2, recomputed: 0, reasons: [], retired: { models: 0, spectra: 0 } }, /^$/],
    [
      { axes: { teff: [32000, 34000, 36000], logg: 5.2 } },
      { new: 2, kept: 1, removed: 1, retired: { models: 1, spectra: 1 } },
      /"axes.teff" was \[30000, 32000\], and is now \[32000, 34000, 36000\]/,
    ],
    [{ axes: { ...GRID.axes, loghe: [-1, -2] } }, { new: 2, kept: 2, removed: 0 }, /axes.loghe/],
    [{ model: { start: "cold" } }, { kept: 2, recomputed: 0 }, /model.start/],
    [
      { spectrum: { range: [4200, 4300] } },
      { recomputed: 2, spectra_only: 2, retired: { models: 0, spectra: 2 } },
      /spectrum.range/,
    ],
    [{ spectrum: undefined }, { kept: 2, retired: { models: 0, spectra: 2 } }, /"spectrum" was/],
    [
      { overrides: [{ where: { teff: 32000 }, keywords: { NITER: 50 } }] },
      { kept: 1, recomputed: 1, retired: { models: 1, spectra: 1 } },
      /overrides/,
    ],
    [{ model: { keywords: { ND: 50 } } }, all, /model.keywords/],
    [{ model: { atoms: "hhecno" } }, all, /model atoms changed .*C II/],
    [{ engine: "lte" }, all, /"engine" was tlusty/],
  ];
  for (const [edit, counts, reason] of cases) {
    const changes = await changesTo({ ...GRID, ...edit });
    expect(changes).toMatchObject(counts);
    expect(changes.reasons.join("\n")).toMatch(reason);
  }
  expect(await changesTo(GRID, await anotherBuild())).toMatchObject({
    ...all,
    reasons: [expect.stringContaining("tlusty.exe is another build"), expect.stringContaining("synspec.exe")],
  });
  expect(await store.recipes.countDocuments()).toBe(recipes);
});

test("a plan counts fed points, and notices that a named file has changed", async () => {
  const { submit, changesTo, store, folder } = await setUp();
  const grid = { ...GRID, spectrum: { ...GRID.spectrum, linelist: "l.dat" } };
  await writeFile(join(folder, "l.dat"), LINES);
  await submit(grid);
  const feed = await Feed.open(store, "g");
  await feed.add([30000, 31000, 33000].map((teff) => ({ params: { teff, logg: 5.2 }, origin: "test" })));
  await appendFile(join(folder, "l.dat"), LINES.replace("405.", "406."));
  expect(await changesTo({ ...grid, exclude: [{ teff: 33000 }] })).toMatchObject({
    new: 0,
    spectra_only: 3,
    removed: 1,
    reasons: [expect.stringContaining("exclude"), "The content of linelist has changed."],
  });
});

test.each(["this version", "version 0.1"])(
  "a grid of %s keeps its own programs when it is given none",
  async (version) => {
    const { submit, submitWith, store } = await setUp();
    await submit(GRID);
    if (version === "version 0.1") {
      await store.grids.updateOne({}, { $unset: { source_recipe: "" } });
      const added = { "settings.model_recipe": "", "settings.installation_recipe": "" };
      await store.recipes.updateMany({}, { $unset: added });
    }
    await submitWith({ ...GRID, name: "other" }, await anotherBuild());
    expect(await submitWith(GRID, undefined)).toMatchObject({ change: "unchanged" });
    const wider = { ...GRID, axes: { ...GRID.axes, logg: [5.2, 5.4] } };
    expect((await submitWith(wider, undefined)).changes).toMatchObject({ new: 2, kept: 2 });
    expect((await listRevisions(store, "g"))[0]).toMatchObject({ revision: 1, points: 2, current: false });
  },
);

test("a grid of version 0.1 says why it is recomputed, and can be restored as it was", async () => {
  const { store, folder, cli, status } = await setUp();
  await store.db.dropDatabase();
  const grids = await loadDatabase(store.db, join(STORED, "format-1.json.gz"));
  const { text, status: before } = grids.find(({ name }) => name === "nlte");
  await writeFile(join(folder, "old.yaml"), text);
  const { changes } = JSON.parse((await cli(["submit", "old.yaml", "--json"])).stdout);
  expect(changes).toMatchObject({ kept: 0, recomputed: before.points, retired: { models: before.models } });
  expect(changes.reasons.join("\n")).toMatch(/predate corrections.*cut model atoms/);
  expect(changes.reasons.join("\n")).not.toContain("model.convection");
  const [{ revision }] = await listRevisions(store, "nlte");
  await cli(["restore", "nlte", String(revision)], { TLUSTY: "" });
  expect(await status("nlte")).toMatchObject(before);
});

test("a fed white dwarf keeps a grid from taking solar helium", async () => {
  const { submit, store } = await setUp();
  await submit({ name: "g", points: [], model: { atoms: "h" } });
  await (await Feed.open(store, "g")).add([{ params: { teff: 30000, logg: 8 }, origin: "test" }]);
  await expect(submit({ name: "g", points: [] })).rejects.toThrow(/logg=8 \(test\).*white dwarf/);
});

test("a server's own installation does not replace a grid's", async () => {
  const project = await setUp();
  await project.submitWith(GRID, await anotherBuild());
  const { post } = await newServer(project);
  expect(await post("/api/grids", { text: stringify(GRID) })).toMatchObject({ change: "unchanged" });
});

test("a change of only the priority or a comment is saved, and leaves the points alone", async () => {
  const project = await setUp();
  const { post, request } = await newServer(project);
  await project.compute(GRID);
  const text = `# urgent\n${stringify({ ...GRID, priority: 7 })}`;
  for (const _ of [1, 2]) expect(await post("/api/grids", { text })).toMatchObject({ change: "unchanged" });
  expect(await (await request("GET", "/api/grids/g/source")).text()).toBe(text);
  expect(await project.status("g")).toMatchObject({ state: "done", priority: 7 });
  expect(await listRevisions(project.store, "g")).toHaveLength(2);
});

test("an earlier revision is restored from the database alone, with its programs and results", async () => {
  const { compute, submitWith, standIn, store, cli, status, startSniffers, startWorker, done } =
    await setUp();
  await compute(GRID);
  const { model_recipe } = await store.grids.findOne();
  await submitWith({ ...GRID, axes: { teff: 40000, logg: 6 } }, await anotherBuild());
  const stops = [startSniffers(), startWorker()];
  await done("g");
  await Promise.all(stops.map((stop) => stop()));
  await rm(join(standIn.dir, "tlusty"), { recursive: true });

  const alone = (...args) => cli(args, { TLUSTY: "" });
  expect((await alone("revisions", "g")).stdout).toMatch(/^1 .* 2 new.*\n2 \(current\).* 2 removed/);
  expect(await alone("restore", "g", "9")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("1, 2"),
  });
  expect(await alone("restore", "g", "1")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("retires 1 model and 1 spectrum"),
  });
  expect(await status("g")).toMatchObject({ state: "done", points: 2, models: 2, spectra: 2 });
  expect(await store.grids.findOne()).toMatchObject({ model_recipe });
  expect(await gridFileAt(store, "g")).toBe(stringify(GRID));
  expect(await submitWith(GRID, undefined)).toMatchObject({ change: "unchanged" });
});

test("a revision is restored with the fed points that it had, though helium must now be stated for them", async () => {
  const { store, submit } = await setUp();
  const empty = { name: "g", points: [] };
  const whiteDwarf = (teff) => ({ params: { teff, logg: 8 }, origin: "stars.csv" });
  await submit(empty);
  // As version 0.1 fed it.
  const grid = await store.grids.findOne();
  const old = whiteDwarf(30000);
  await fedPoints(store).insertOne({ ...old, _id: fedId(grid, old.params), grid: "g", revision: 1 });
  await addPoints(store, grid, [{ params: old.params, keywords: {}, order: 0 }]);
  await store.grids.updateOne({ _id: "g" }, { $set: { fed: { batches: 1, axes: ["teff", "logg"] } } });

  await submit({ ...empty, model: { atoms: "h" } });
  expect(await planRestore(store, "g", 1)).toMatchObject({ changes: { recomputed: 1 } });
  await (await Feed.open(store, "g")).add([whiteDwarf(40000)]);
  await expect(planRestore(store, "g", 1)).rejects.toThrow(/teff=40000.*white dwarf/);
});

test("through a server, check tells the changes, and a revision is listed, read and restored", async () => {
  const project = await setUp();
  const { cli } = await newServer(project);
  await project.submit(GRID);
  const file = await project.writeGrid({ ...GRID, axes: { teff: 30000, logg: 5.2 } });
  expect((await cli(["check", file])).stdout).toContain("0 new, 1 kept, 0 recomputed, 1 removed");
  await cli(["submit", file]);
  expect((await cli(["revisions", "g", "1"])).stdout).toBe(stringify(GRID).trimEnd());
  expect(JSON.parse((await cli(["restore", "g", "1", "--json"])).stdout)).toMatchObject({
    points: 2,
    changes: { new: 1, kept: 1 },
  });
});
