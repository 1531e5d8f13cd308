import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { importModel } from "../../../engines/tlusty/import-model.js";
import { formatAtmosphere } from "../../../engines/tlusty/input/atmosphere-file.js";
import { parseKeywordFile } from "../../../engines/tlusty/input/keywords.js";
import { PRESETS } from "../../../engines/tlusty/input/presets.js";
import { writeInput } from "../../../engines/tlusty/input/write-input.js";
import { checkGrid, localInputs } from "../../../grids/submit/check.js";

const folder = mkdtempSync(join(tmpdir(), "stargrid-user-files-"));
afterAll(() => rmSync(folder, { recursive: true }));
const inputs = localInputs(join(folder, "g.yaml"), undefined);
const MODEL = formatAtmosphere({
  mass: Float64Array.of(1, 2),
  columns: 3,
  values: new Float64Array(6).fill(1),
});

function filesAt(params) {
  const keywords = { VTB: Number((params.vturb ?? 0).toFixed(2)) };
  const flags = { lte: false, grey: false, lines: true };
  return { ...writeInput(PRESETS.hhe, { teff: 30000, logg: 5.5, ...params }, flags, keywords), "m.7": MODEL };
}
function save(files) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}
function imported(files) {
  save(files);
  return importModel("input.5", "m.7", inputs);
}
const edited = (pattern, replacement) => {
  const files = filesAt({ loghe: -2.5 });
  return { ...files, "input.5": files["input.5"].replace(pattern, replacement) };
};

test("every parameter comes back exactly from the files that stargrid writes", async () => {
  const between = (min, max) => fc.double({ min, max, noNaN: true }).map((value) => value + 0);
  const point = fc.record({
    teff: between(1000, 1e6),
    logg: between(0, 10),
    loghe: between(-20, 6),
    vturb: between(0, 99),
  });
  await fc.assert(
    fc.asyncProperty(point, async (params) => {
      expect((await imported(filesAt(params))).params).toEqual({ ...params });
    }),
  );
});

test("a short logarithm comes back from its ratio alone, and an edited ratio wins over its comment", async () => {
  expect((await imported(edited(/!.*/g, ""))).params.loghe).toBe(-2.5);
  expect((await imported(edited("3.162278e-3", "0.02"))).params.loghe).toBeCloseTo(Math.log10(0.02), 7);
});

test.each([
  ["a .5 in UTF-16", { "input.5": Buffer.from("\uFEFF30000 5.5\n", "utf16le") }, /input.5 .*UTF-16/],
  ["a .7 in UTF-16", { "m.7": Buffer.from("\uFEFF 2 3\n", "utf16le") }, /m.7: .*UTF-16/],
  ["a mode of SYNSPEC 54", edited(" 2 1.000000e+0", " 4 1"), /line 7: MODE of H is 4, which is SYNSPEC 54's/],
  ["a Kurucz model", { "m.7": "TEFF  25000.  GRAVITY 4.00000 LTE\nTITLE 2 KM/S\n" }, /m.7: this is a Kurucz/],
  ["a model of another code", { "m.7": "sun\n 5777 4\n" }, /m.7: the model does not begin with/],
])("%s is refused for that cause", async (_, files, reason) => {
  expect((await imported({ ...filesAt({ loghe: -2.5 }), ...files })).reason).toMatch(reason);
});

test("a template's negative abundance draws a warning, unless the grid sets that axis", async () => {
  save(edited("3.162278e-3", "-0.77"));
  const warnings = async (more) =>
    (await checkGrid(`name: a\naxes: {teff: 30000, logg: 5${more}}\nmodel: {template: input.5}`, "g", inputs))
      .warnings;
  expect(await warnings("")).toContainEqual(expect.stringContaining("0.77 times solar, so loghe is -1.11"));
  expect((await warnings(", loghe: -0.77")).join()).not.toContain("solar");
});

test("a keyword file that ends before a value names the keyword", () => {
  expect(() => parseKeywordFile("ND=50\nNITER=", "nst")).toThrow("nst, line 2: NITER has no value.");
});

test("a fort.55 in UTF-16 is refused, and named once", async () => {
  writeFileSync(join(folder, "wide.55"), Buffer.from("0 50 0\n", "utf16le"));
  const grid = "name: g\naxes: {teff: 30000, logg: 5}\nspectrum: {range: [4000, 4100], template: wide.55}";
  await expect(checkGrid(grid, "g.yaml", localInputs(join(folder, "g.yaml"), undefined))).rejects.toThrow(
    "spectrum.template: wide.55 is not plain text",
  );
});
