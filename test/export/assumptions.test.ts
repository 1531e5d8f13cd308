import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import h5wasm from "h5wasm/node";
import { exportGrid } from "../../export/export-grid.js";
import { interpolateGrid } from "../../export/interpolate.js";
import { openStore } from "../../shared/db/store.js";
import { abundanceAxis } from "../../shared/domain/params.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { newProject } from "../support/project.js";
import { tempFolder, testEnv } from "../support/servers.js";
import { storeGrid } from "./stored-grid.js";

const FIRST = "teff30000_logg5.5_loghe-3";
const composition = (elements) => `log10 n(X)/n(H): H 0, ${elements}; all other elements absent`;
const OF_MODEL = {
  composition: composition("He -3"),
  atoms: "H I 9 levels (h1.dat); in the equation of state only: He",
  equilibrium: "NLTE, with lines",
  convection: "none (radiative)",
};
const OF_SPECTRUM = {
  ...OF_MODEL,
  programs: "TLUSTY 205; SYNSPEC 54",
  spectrum_composition: composition("He -3, Si -5"),
  microturbulence: "0 km/s in the model, 2 km/s in the spectrum",
  outdated: expect.stringMatching(/^The models .*convection\. The spectra predate the corrections to /),
  line_list: "gfall.dat, and the built-in lines of H and He",
};
const OF_GRID = {
  ...OF_SPECTRUM,
  composition: composition("He -3 to -2"),
  spectrum_composition: composition("He -3 to -2, Si -5"),
  convection: "none (radiative) | mixing length 1 pressure scale heights",
};
let store;

beforeAll(async () => {
  store = await openStore(readSettings(testEnv()));
  const star = { teff: 30000, logg: 5.5 };
  await storeGrid(store, "g", [
    { ...star, loghe: -3 },
    { ...star, loghe: -2, convective: true },
  ]);
  await storeGrid(store, "unfinished", [{ ...star, loghe: -3, state: "pending" }]);
});
afterAll(() => store.close());

const exported = async (format, grid = "g") =>
  (await exportGrid(store, grid, { format }, join(tempFolder(), "out"))).path;
const text = (...path) => readFileSync(join(...path), "utf8");
const headerOf = (content) =>
  Object.fromEntries([...content.matchAll(/^(?:# )?(\w+): (.*)$/gm)].map(([, name, value]) => [name, value]));
const commentsOf = (ferre) =>
  [...ferre.matchAll(/^(?: COMMENTS\d+ = '(?!continued)(.*)'|# (.*))$/gm)]
    .map(([, a, b]) => a ?? b)
    .join(" ");

test("a text file states what its spectrum assumes", async () => {
  expect(headerOf(text(await exported("ascii"), `${FIRST}.txt`))).toMatchObject(OF_SPECTRUM);
});

test("a FITS header states it", async () => {
  const cards = text(await exported("fits"), `${FIRST}.fits`).replace(/&' *CONTINUE {2}'/g, "");
  const values = [...cards.matchAll(/= '((?:''|[^'])*)'/g)].map(([, value]) => value);
  expect(values).toEqual(expect.arrayContaining(Object.values(OF_SPECTRUM)));
});

test("an HDF5 file states it for each spectrum, and for the grid", async () => {
  await h5wasm.ready;
  const file = new h5wasm.File(await exported("hdf5"), "r");
  const valuesOf = ({ attrs }) =>
    Object.fromEntries(Object.keys(attrs).map((key) => [key, attrs[key].value]));
  expect(valuesOf(file.get("flux/loghe-3"))).toMatchObject(OF_SPECTRUM);
  expect(valuesOf(file)).toMatchObject(OF_GRID);
  file.close();
});

test("a FERRE grid states it in its comments", async () => {
  const content = text(await exported("ferre"));
  const { outdated, ...others } = OF_GRID;
  for (const [name, value] of Object.entries(others))
    expect(commentsOf(content)).toContain(`${name}: ${value}.`);
  expect(commentsOf(content).split("outdated: ")[1]).toEqual(outdated);
});

test("what FERRE's fourteen comments cannot hold follows the last row", async () => {
  await storeGrid(
    store,
    "metals",
    [30000, 31000].map((teff) => ({ teff, logg: 5.5 })),
  );
  const metals = Array.from({ length: 60 }, (_, i) => [`coords.${abundanceAxis(i + 3)}`, -7.25]);
  await store.spectra.updateMany({ grid: "metals" }, { $set: Object.fromEntries(metals) });
  const content = text(await exported("ferre", "metals"));
  expect(content).toMatch(/COMMENTS14 = 'continued[^\n]*\n \/\n(\d[^\n]*\n){2}(# [^\n]*\n)+$/);
  expect(commentsOf(content)).toMatch(
    /Li -7.25, .* Sm -7.25; all other elements absent.*line_list: gfall.dat/,
  );
});

test("a model's folder states it", async () => {
  const header = headerOf(text(await exported("tlusty"), FIRST, "description.txt"));
  expect(header).toMatchObject({ ...OF_MODEL, programs: "TLUSTY 205", microturbulence: "0 km/s" });
  expect(header).not.toHaveProperty("line_list");
});

test("a table states it for each point, and leaves open the convection of one that has no model", async () => {
  const firstRow = async (grid) => parse(text(await exported("csv", grid)), { columns: true })[0];
  expect(await firstRow("g")).toMatchObject(OF_SPECTRUM);
  expect(await firstRow("unfinished")).toMatchObject({ ...OF_SPECTRUM, convection: "" });
});

test("an interpolation states its own composition, and what its sources assume", async () => {
  const { facts } = await interpolateGrid(store, "g", { loghe: -2.25 });
  expect(Object.fromEntries(facts.map(({ name, value }) => [name, value]))).toMatchObject({
    ...OF_GRID,
    composition: composition("He -2.25"),
    spectrum_composition: composition("He -2.25, Si -5"),
  });
});

test("the commands say that results are outdated, and new results are not", async () => {
  const note = expect.stringMatching(/predate the corrections .* run the grid file again/);
  expect((await exportGrid(store, "g", {}, join(tempFolder(), "out"))).notes).toContainEqual(note);
  expect((await interpolateGrid(store, "g", { loghe: -2.25 })).notes).toContainEqual(note);

  const project = await newProject();
  await project.compute({
    name: "new",
    axes: { teff: [30000, 32000], logg: 5.5 },
    spectrum: { range: [4000, 4100] },
  });
  const { path, notes } = await exportGrid(project.store, "new", { format: "ferre" }, project.folder);
  expect(notes).toEqual([]);
  expect(text(path)).not.toMatch(/outdated|^#/m);
});

test("a spectrum whose model is gone is still exported", async () => {
  await storeGrid(store, "bare", [{ teff: 30000, logg: 5.5, loghe: -3 }]);
  await store.models.deleteMany({ grid: "bare" });
  expect(headerOf(text(await exported("ascii", "bare"), `${FIRST}.txt`)).composition).toBe("not recorded");
});
