import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { starterGrid } from "../../grids/file/starter-grid.js";
import { checkGrid, localInputs, readGridFile } from "../../grids/submit/check.js";
import { packagePath } from "../../shared/runtime/package-root.js";

const folder = mkdtempSync(join(tmpdir(), "stargrid-check-"));
afterAll(() => rmSync(folder, { recursive: true }));
const check = (text) => checkGrid(text, "g.yaml", localInputs(join(folder, "g.yaml"), undefined));

const examples = readdirSync(packagePath("configs")).filter((file) => /(?<!sniffers)\.yaml$/.test(file));
test.each(examples)("configs/%s is sound", async (file) => {
  const path = packagePath("configs", file);
  const { points, impossible } = await checkGrid(
    await readGridFile(path),
    file,
    localInputs(path, undefined),
  );
  expect(points).toBeGreaterThan(0);
  expect(impossible.count).toBe(0);
});

test("the manual's example has the points that it says", async () => {
  const page = readFileSync(packagePath("docs", "grid-files.md"), "utf8");
  const { points } = await check(/```yaml\n(.*?)```/s.exec(page)[1]);
  expect(page).toContain(`This grid has ${points} points`);
});

test.each(["tlusty", "lte"])(
  "the %s starter grid is sound with its optional sections in use",
  async (engine) => {
    const text = (await starterGrid("yes: 1.yaml", engine)).replace(
      /^# (?=(points|exclude|priority|model|overrides):| )/gm,
      "",
    );
    const { spec, points } = await check(text);
    expect(spec).toMatchObject({ name: "yes: 1", engine, points: [{ teff: 31500 }] });
    expect(points).toBe(6);
  },
);

test.each([
  ["/data/hot.yaml", /^name: hot$/m],
  ["/data/sdb/grid.yaml", /^name: sdb$/m],
  ["/data/grids/grid.yaml", /^name: grid-\w{6}$/m],
])("the starter grid %s has a name that tells it from others", async (path, line) => {
  expect(await starterGrid(path, "lte")).toMatch(line);
});

const PAST_EDDINGTON = "axes: {teff: 60000, logg: [3.5, 6]}";

test("points that TLUSTY can have no model for are reported", async () => {
  const { points, impossible } = await check(`name: a\n${PAST_EDDINGTON}`);
  expect(points).toBe(2);
  expect(impossible).toEqual({
    count: 1,
    examples: [{ params: { teff: 60000, logg: 3.5 }, reason: expect.stringContaining("Eddington") }],
  });
});

test("an lte grid is refused until its impossible points are excluded", async () => {
  const text = `name: a\nengine: lte\n${PAST_EDDINGTON}\n`;
  await expect(check(text)).rejects.toThrow(/line 3: .*1 of 2 points.*teff=60000 logg=3.5/);
  expect((await check(`${text}exclude: [{logg: 3.5}]`)).points).toBe(1);
});

test.each([
  ["exclude: [{logg: 5}]", "every point of the grid is excluded"],
  ["model: {template: absent.5}", "absent.5"],
  ["model: {keywords: {nitr: 50}}", "NITER"],
  ["spectrum: {range: [4000, 5000], linelist: absent.dat}", "absent.dat"],
])("%s is refused with its line", async (line, cause) => {
  await expect(check(`name: a\naxes: {teff: 30000, logg: 5}\n${line}`)).rejects.toThrow(
    new RegExp(`^g.yaml, line 3: .*${cause}`),
  );
});

test.each(["tlusty", "lte"])("a %s grid that is filled from outside has no points yet", async (engine) => {
  expect((await check(`name: a\nengine: ${engine}\npoints: []`)).points).toBe(0);
});

test("inputs are files beside the grid file, or in the installation", async () => {
  for (const file of ["data/h1.dat", "tlusty/tlusty.exe", "synspec/synspec.exe"]) {
    mkdirSync(dirname(join(folder, file)));
    writeFileSync(join(folder, file), "");
  }
  const inputs = localInputs(join(folder, "data", "g.yaml"), folder);
  expect(await inputs.locate("h1.dat")).toBe(join(folder, "data", "h1.dat"));
  expect(await inputs.installed("data/h1.dat")).toBe(join(folder, "data", "h1.dat"));
  expect(await inputs.installed("data")).toBeUndefined();
  expect(await inputs.locate("he1.dat")).toBeUndefined();
});

test("a wrong TLUSTY folder gives the layout that is expected, and does not matter to the lte engine", async () => {
  const inputs = localInputs("g.yaml", join(folder, "elsewhere"));
  const text = "name: a\naxes: {teff: 30000, logg: 5}\n";
  await expect(checkGrid(text, "g.yaml", inputs)).rejects.toThrow(
    /elsewhere, which lacks.*a folder that holds/s,
  );
  expect((await checkGrid(`${text}engine: lte`, "g.yaml", inputs)).points).toBe(1);
});

test("a file past the limit is refused, never read as its first part", async () => {
  const path = join(folder, "long.yaml");
  writeFileSync(path, `name: a\naxes: {teff: 30000, logg: 5}\n#${"Å".repeat(2 ** 21)}`);
  await expect(check(await readGridFile(path))).rejects.toThrow("past the limit");
});
