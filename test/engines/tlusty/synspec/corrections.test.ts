import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import type { Preparation } from "../../../../engines/engine.js";
import { engine } from "../../../../engines/tlusty/engine.js";
import { parseAtmosphere } from "../../../../engines/tlusty/input/atmosphere-file.js";
import { whySpectrumOutdated } from "../../../../engines/tlusty/synspec/outdated.js";
import { tempFolder } from "../../../support/servers.js";
import { makeStandIn } from "../../../support/stand-in.js";
import { contextOf, fort55, listRow, lteModel, prepare, synthesizeWith } from "./harness.js";
import { atomText, HELIUM_TEXT } from "./made-atoms.js";

const OPTICAL = { range: [7000, 7100] };
const ULTRAVIOLET = { range: [1150, 1300] };
const LTE = { chain: [{ name: "lte", lte: true, lines: false }] };
let tlusty: string;
let request: Awaited<ReturnType<typeof lteModel>>;

beforeAll(async () => {
  tlusty = (await makeStandIn(tempFolder("tlusty"))).dir;
  writeFileSync(join(tlusty, "data/he1.dat"), HELIUM_TEXT);
  request = await lteModel(tlusty, { teff: 20000, logg: 5.5 });
});

const rowsOf = (file: Uint8Array | undefined) =>
  new TextDecoder()
    .decode(file)
    .split("\n")
    .map((row) => row.trim());
const at = (teff: number, logg: number) => ({ ...request, params: { ...request.params, teff, logg } });

/** The recipe as format 1 has it. */
function withoutCorrections(recipe: Preparation): Preparation {
  const {
    corrections: _,
    satellitesByModel: __,
    ...synspec
  } = recipe.settings.synspec as Record<string, unknown>;
  return { ...recipe, settings: { ...recipe.settings, synspec } };
}

test("He I 7065 names its levels by their places in the whole model", async () => {
  const { archive } = await synthesizeWith(tlusty, request, OPTICAL);
  const rows = rowsOf(archive["fort.19"]);
  expect(rows[rows.findIndex((row) => row.startsWith("706.5")) + 1]).toBe("0 0 0 0 21 23 0");
  expect(rowsOf(archive["fort.55"])[3]).toBe("1 6 0 0 1");
});

test.each([
  [1, 6],
  [2, 6],
  [4, 6],
  [11, 16],
  [0, 0],
  [-2, -2],
])("inlte %d in a user's fort.55 becomes %d", async (given, used) => {
  const files = { "my.55": fort55({ 3: `1 ${given} 0 0 1` }) };
  const { archive } = await synthesizeWith(tlusty, request, { ...OPTICAL, template: "my.55" }, { files });
  expect(rowsOf(archive["fort.55"])[3]).toBe(`1 ${used} 0 0 1`);
});

test("a model in LTE has all its lines in LTE, at half the step", async () => {
  const [lte = [], nlte = []] = await Promise.all(
    [LTE, {}].map(async (model) =>
      rowsOf((await synthesizeWith(tlusty, request, OPTICAL, { model })).archive["fort.55"]),
    ),
  );
  const step = (rows: string[]) => Number(rows[5]?.split(" ")[5]);
  expect([lte[3], step(nlte) / step(lte)]).toEqual(["1 0 0 0 1", expect.closeTo(2, 3)]);
});

test.each([
  ["a cool white dwarf", 20000, 8, "0 1 1 1 0", false],
  ["a warmer one, from weighted tables", 28000, 8, "0 1 1 1 0", true],
  ["no hot one", 40000, 8, "0 0 0 0 0", false],
  ["no subdwarf", 20000, 5.5, "0 0 0 0 0", false],
])("the Lyman satellites are given to %s", async (_star, teff, logg, row, isWeighted) => {
  const { archive } = await synthesizeWith(tlusty, at(teff, logg), ULTRAVIOLET);
  expect([rowsOf(archive["fort.55"])[2], "data/laquasi.dat" in archive]).toEqual([row, isWeighted]);
});

test("an installation without the satellites is refused only for white dwarfs in the ultraviolet", async () => {
  const { dir } = await makeStandIn(tempFolder("tlusty"));
  rmSync(join(dir, "data/lbquasi.dat"));
  const prepared = (spectrum: object, logg: number) =>
    prepare(dir, spectrum, { bounds: { teff: [20000, 40000], logg: [5, logg], loghe: [-2, -2] } });
  await expect(prepared(ULTRAVIOLET, 8)).rejects.toThrow("lacks data/lbquasi.dat");
  await expect(Promise.all([prepared(ULTRAVIOLET, 6), prepared(OPTICAL, 8)])).resolves.toHaveLength(2);
});

test("a recipe from before the corrections runs without them, and is called outdated", async () => {
  const recipe = (await prepare(tlusty, { range: [1150, 7100], step: 1 })).spectrum as Preparation;
  const old = withoutCorrections(recipe);
  const { archive } = await engine.synthesize(at(20000, 6.9), contextOf(old));
  expect(rowsOf(archive["fort.55"]).slice(2, 4)).toEqual(["0 0 0 0 0", "1 1 0 0 1"]);
  expect(rowsOf(archive["fort.19"]).filter((row) => !/ 0$/.test(row) || row.startsWith("0 "))).toEqual([""]);
  expect(rowsOf(archive["input.5"])[0]).toMatch(/^20000 6.9 /);
  expect(rowsOf(archive.keywords)).not.toContain("IRSCT=0");
  expect(whySpectrumOutdated(old.settings)).toMatch(
    /^The spectra predate .*He I and metal lines.*satellites/,
  );
  expect(whySpectrumOutdated(recipe.settings)).toBeUndefined();
});

test("protons do not scatter in a hot star, unless the user's keywords say otherwise", async () => {
  const keywordsWith = async (userKeywords: Record<string, number>) =>
    rowsOf((await synthesizeWith(tlusty, { ...request, userKeywords }, OPTICAL)).archive.keywords);
  expect(await keywordsWith({})).toContain("IRSCT=0");
  expect(await keywordsWith({ IRSCT: 1 })).not.toContain("IRSCT=0");
});

test("a model without populations gets those of Saha and Boltzmann", async () => {
  const { dir } = await makeStandIn(tempFolder("tlusty"));
  const shells = Array.from({ length: 16 }, (_, i) => i + 1);
  writeFileSync(
    join(dir, "data/h1s16.dat"),
    atomText(
      109_679,
      shells.map((n) => [109_679 * (1 - 1 / n ** 2), 2 * n * n, n, `(N=${n})`]),
    ),
  );
  const atmosphere = Buffer.from("2 3\n1e-5 1\n1e4 1e14 3e-10\n4e4 1e16 1e-8\n");
  const star = { params: { teff: 20000, logg: 4 }, atmosphere, userKeywords: {} };
  const { archive } = await synthesizeWith(dir, star, OPTICAL, { model: { atoms: "h" } });
  const populations = [...parseAtmosphere(archive["fort.8"] as Uint8Array).values.subarray(3, 20)];
  const [first = 0, second = 0] = populations;
  const saha = (2.4147e15 * 1e4 ** 1.5 * Math.exp(-15.7803)) / 1e14;
  expect((populations[16] ?? 0) / first / saha).toBeCloseTo(1, 2);
  expect(second / first / (4 * Math.exp(-11.8352))).toBeCloseTo(1, 2);
  expect((populations.reduce((a, b) => a + b) * 1.008 * 1.6735e-24) / 3e-10).toBeCloseTo(1, 3);
  expect(rowsOf(archive["fort.55"])[3]).toBe("1 0 0 0 1");
});

test("check names the elements of a list that will have no lines", async () => {
  const lines = listRow(700, 6.01) + listRow(702, 14.02) + listRow(705, 26.02) + listRow(710, 2);
  const { spectrum } = await prepare(
    undefined,
    { ...OPTICAL, linelist: "lines", abundances: { logsi: -5 } },
    { files: { lines }, bounds: { teff: [20000, 30000] } },
  );
  expect(spectrum?.warnings).toEqual([expect.stringContaining("lines has lines of C, Fe near the range")]);
});

test("ioniz.dat lies in the folder where SYNSPEC opens it", async () => {
  writeFileSync(join(tlusty, "data/ioniz.dat"), "fractions\n");
  const input = "20000 5\nF F\n''\n50\n-1\n2 0 0\n1 0 9 0 0 0 ' H 1' 'data/h1.dat'\n1 1 1 1 0 0 ' H 2' ' '\n";
  const { spectrum } = await prepare(tlusty, OPTICAL, {
    files: { "my.5": input },
    model: { template: "my.5" },
  });
  expect(spectrum?.files["ioniz.dat"]).toBe(join(tlusty, "data/ioniz.dat"));
});
