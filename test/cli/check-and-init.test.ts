import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { execaNode } from "execa";
import { checkGrid, localInputs } from "../../grids/submit/check.js";
import { noteCosts } from "../../grids/submit/cost-notes.js";
import { packagePath } from "../../shared/runtime/package-root.js";

const folder = mkdtempSync(join(tmpdir(), "stargrid-init-"));
const home = join(folder, "home");
afterAll(() => rmSync(folder, { recursive: true }));
const stargrid = (...words) =>
  execaNode(packagePath("bin", "stargrid.js"), words, {
    cwd: folder,
    env: { STARGRID_HOME: home },
    extendEnv: false,
    reject: false,
  });

test("check passes what init writes, with no TLUSTY, and stores nothing", async () => {
  expect((await stargrid("init", "hot stars.yaml")).exitCode).toBe(0);
  const { exitCode, stdout } = await stargrid("check", "hot stars.yaml", "--json");
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ grid: "hot stars", points: 6, estimate: { models: null } });
  expect(existsSync(home)).toBe(false);
});

test("check shows the composition, the atoms, and the listed elements that will have no lines", async () => {
  const line = (nm, species) =>
    `  ${nm}  ${species}  -1.000  1000.000  0.5  25691.0  1.5  0.00  0.00  0.00 0\n`;
  writeFileSync(join(folder, "l.dat"), line("402.0000", "6.01") + line("405.0000", "14.02"));
  const spectrum = "{range: [4000, 4100], linelist: l.dat, abundances: {logsi: -5}}";
  writeFileSync(
    join(folder, "c.yaml"),
    `name: c\naxes: {teff: 30000, logg: 5, loghe: [-2, -1]}\nspectrum: ${spectrum}`,
  );
  const { stdout } = await stargrid("check", "c.yaml");
  expect(stdout).toContain("H 0, He -2 to -1 (0.1 to 1 times solar); all other elements absent");
  expect(stdout).toMatch(/atoms +H I \d+ levels.*in spectra .*Si -5.*no lines of +C /s);
});

test("init leaves an existing file as it is", async () => {
  writeFileSync(join(folder, "grid.yaml"), "mine");
  expect(await stargrid("init")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("exists") });
  expect(readFileSync(join(folder, "grid.yaml"), "utf8")).toBe("mine");
});

test.each([
  ["typo.yaml", /typo.yaml, line 2: .*"axes"/],
  ["absent.yaml", /no file absent.yaml/],
  [".", /it is a folder/],
])("check %s is bad input", async (file, message) => {
  writeFileSync(join(folder, "typo.yaml"), "name: a\naxis: {teff: 30000, logg: 5}");
  expect(await stargrid("check", file)).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("check estimates costs from models of the same atoms", async () => {
  const path = packagePath("configs", "sdb.yaml");
  const { prepared } = await checkGrid(readFileSync(path, "utf8"), path, localInputs(path, undefined));
  const models = { count: 4, cpuS: 30, bytes: 400_000 };
  await noteCosts({ home }, { grid: "old", engine: "tlusty", family: prepared.model.family, models });
  expect((await stargrid("check", path)).stdout).toMatch(/112 points.*about 14 min of CPU and 11 MB/s);
});
