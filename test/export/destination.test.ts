import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { writeOutFile } from "../../export/destination.js";
import { exportGrid } from "../../export/export-grid.js";
import { asciiFile } from "../../export/formats/ascii.js";
import { fitsFile } from "../../export/formats/fits.js";
import { interpolateGrid } from "../../export/interpolate.js";
import { recognizerOf } from "../../export/spectrum-file.js";
import { openStore } from "../../shared/db/store.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { tempFolder, testEnv } from "../support/servers.js";
import { storeGrid } from "./stored-grid.js";

// The names differ only in a letter that FITS and FERRE cannot hold, and a spreadsheet would run them as formulas.
const [GRID, OTHER] = ["=α's grid", "=β's grid"];
const FIRST = "teff30000_logg5_loghe-2";
const REFUSED = "not an earlier export";
const USERS_FILES = [
  "Run stargrid export sdb --format csv next.\n",
  `# Then: stargrid export 0.1.0\n# grid: ${GRID}\n# interpolated: true\nname: sdb\n`,
  "teff,verdict,spectrum,reason,engine,convective,my note\n30000,converged,done,,tlusty,false,good\n",
  "\u0089HDF stargrid export",
];
let store;

beforeAll(async () => {
  store = await openStore(readSettings(testEnv()));
  for (const name of [GRID, OTHER])
    await storeGrid(
      store,
      name,
      [30000, 31000].map((teff) => ({ teff, logg: 5 })),
    );
});
afterAll(() => store.close());

const freshPath = () => join(tempFolder(), "out");
const text = (...path) => readFileSync(join(...path), "utf8");
const exported = async (grid, options, out = freshPath(), watch = {}) =>
  (await exportGrid(store, grid, options, out, watch)).path;

async function interpolated(grid, format, out = freshPath()) {
  const { spectrum, facts, plan } = await interpolateGrid(store, grid, { teff: 30500 });
  const destination = { out, grid, isEarlierExport: recognizerOf(format, "interpolated") };
  return writeOutFile(destination, "name", async (path) =>
    writeFileSync(path, format.toBytes(spectrum, facts, plan)),
  );
}

async function expectSpared(path, write, message = REFUSED) {
  const before = readFileSync(path);
  await expect(write()).rejects.toThrow(message);
  expect(readFileSync(path).equals(before)).toBe(true);
}

describe("a single file", () => {
  const writers = {
    hdf5: (grid, out) => exported(grid, { format: "hdf5" }, out),
    ferre: (grid, out) => exported(grid, { format: "ferre" }, out),
    csv: (grid, out) => exported(grid, { format: "csv" }, out),
    "interpolated text": (grid, out) => interpolated(grid, asciiFile, out),
    "interpolated FITS": (grid, out) => interpolated(grid, fitsFile, out),
  };

  test.each(Object.keys(writers))("of %s replaces only its own kind from its own grid", async (kind) => {
    const write = writers[kind];
    const out = await write(GRID);
    await write(GRID, out);
    await expectSpared(out, () => write(OTHER, out));
    for (const other of Object.values(writers).filter((other) => other !== write))
      await expectSpared(out, () => other(GRID, out));
    for (const content of [...USERS_FILES, readFileSync(out).subarray(0, 20)]) {
      writeFileSync(out, content);
      await expectSpared(out, () => write(GRID, out));
    }
  });

  test("is spared once the user has added a column to it", async () => {
    const out = await exported(GRID, { format: "csv" });
    writeFileSync(out, text(out).replace(/^(?=.)/gm, "note,"));
    await expectSpared(out, () => exported(GRID, { format: "csv" }, out));
  });

  test("is spared if the user makes it while the export is being written", async () => {
    const out = freshPath();
    const onProgress = () => writeFileSync(out, "mine");
    await expect(exported(GRID, { format: "csv" }, out, { onProgress })).rejects.toThrow(REFUSED);
    expect(text(out)).toBe("mine");
  });

  test("of an interpolation does not replace a computed spectrum", async () => {
    const computed = join(await exported(GRID, {}), `${FIRST}.txt`);
    await expectSpared(computed, () => interpolated(GRID, asciiFile, computed));
  });
});

describe("a folder", () => {
  test.each([
    ["ascii", ".txt", "fits"],
    ["fits", ".fits", "ascii"],
  ])("of %s replaces an earlier export, and spares the user's files", async (format, extension, another) => {
    const out = tempFolder();
    writeFileSync(join(out, "notes.txt"), "mine");
    await exported(GRID, { format }, out);
    await exported(GRID, { format, filter: { teff: 30000 }, vsini: 50 }, out);
    expect(readdirSync(out).sort()).toEqual(["index.csv", "notes.txt", FIRST + extension]);
    expect(text(out, FIRST + extension)).toMatch(/vsini\W+50\b/i);
    await expect(exported(OTHER, { format }, out)).rejects.toThrow("holds an export of");
    await expect(exported(GRID, { format: another }, out)).rejects.toThrow("another format");
  });

  test.each(["index.csv", `${FIRST}.txt`])("does not overwrite a user's %s", async (name) => {
    const out = tempFolder();
    writeFileSync(join(out, name), "file,teff\nmine.txt,1\n");
    await expect(exported(GRID, {}, out)).rejects.toThrow(REFUSED);
    expect(readdirSync(out)).toEqual([name]);
  });

  test.each([30000, 31000])(
    "spares another file under a name in its index, when teff=%d is exported",
    async (teff) => {
      const out = await exported(GRID, {});
      const path = join(out, `${FIRST}.txt`);
      const again = () => exported(GRID, { filter: { teff } }, out);
      writeFileSync(path, "my fit, from stargrid export");
      await expectSpared(path, again);
      copyFileSync(join(await exported(OTHER, {}), `${FIRST}.txt`), path);
      await expectSpared(path, again);
    },
  );

  test("spares an index that the user has extended, and the files added to it", async () => {
    const out = await exported(GRID, {});
    const index = join(out, "index.csv");
    const original = text(index);
    writeFileSync(join(out, "observed.txt"), "4000 1");
    appendFileSync(index, `${original.split("\n")[1].replace(FIRST, "observed")}\n`);
    await expectSpared(index, () => exported(GRID, {}, out));
    expect(existsSync(join(out, "observed.txt"))).toBe(true);
    writeFileSync(index, original.replace(/^(?=.)/gm, "chi2,"));
    await expectSpared(index, () => exported(GRID, {}, out));
  });
});
