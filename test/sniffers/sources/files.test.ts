import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { deleteGrid } from "../../../grids/control/delete.js";
import { feedingProject, GRID } from "./feeding.js";

async function withFile(text) {
  const project = await feedingProject(() => ({ source: "file", path: "p.csv" }));
  const path = join(project.folder, "p.csv");
  await writeFile(path, text);
  return { ...project, path };
}

test("a half-written line waits for its end, or for the writer to go quiet", async () => {
  const { path, pass, store, teffs } = await withFile("\uFEFFlogg,teff\r\n5,30000\r\n5,3100");
  expect((await pass()).againInMs).toBeGreaterThan(0);
  expect(await teffs()).toEqual([30000]);
  await appendFile(path, "0\r\n5,32000");
  await pass();
  expect(await teffs()).toEqual([30000, 31000]);
  await pass({ quiet_s: 0 });
  expect(await teffs()).toEqual([30000, 31000, 32000]);
  await appendFile(path, "\r\n5,33000\r\n");
  expect((await pass()).msg).toBe("read 1; added 1");
  expect(await store.grids.findOne()).toMatchObject({ points: 4 });
});

test.each([
  ["with its line end", ["5\n"]],
  ["without one", ["5", "\n"]],
])(
  "the point of a line that grows after it was fed, %s, is withdrawn with its results",
  async (_, pieces) => {
    const { path, pass, store, compute, status } = await withFile("teff,logg\n30000,5.2");
    const grid = { ...GRID, spectrum: { range: [4000, 4100] } };
    await pass({ quiet_s: 0 });
    await compute(grid);
    for (const piece of pieces) {
      await appendFile(path, piece);
      await pass();
    }
    expect(await status("g")).toMatchObject({ points: 1, models: 0, spectra: 0 });
    expect(await compute({ ...grid, priority: 1, model: { start: "cold" } })).toMatchObject({
      points: 1,
      spectra: 1,
    });
    expect(await store.spectra.distinct("params.logg", { _is_enable: 1 })).toEqual([5.25]);
  },
);

test.each(["an earlier row", "another file", "the grid file"])(
  "a line that grows leaves its point in place when %s gives it too",
  async (other) => {
    const { path, folder, pass, store, compute } = await withFile(
      `teff,logg\n${other === "an earlier row" ? "30000,5.2\n" : ""}30000,5.2`,
    );
    if (other === "the grid file") await compute({ ...GRID, points: [{ teff: 30000, logg: 5.2 }] });
    await pass({ quiet_s: 0 });
    await writeFile(join(folder, "q.csv"), "teff,logg\n30000,5.2\n");
    if (other === "another file") await pass({ path: "q.csv" });
    await appendFile(path, "5\n");
    await pass();
    expect(await store.points.distinct("params.logg", { _is_enable: 1 })).toEqual([5.2, 5.25]);
  },
);

test("a file with an unread column feeds nothing, and asks at every pass until fields names it", async () => {
  const { pass, store } = await withFile("Teff,logg,log_He_H\n31000,5,\n30000,5,-2\n30000,5,-1\n");
  for (const _ of [1, 2])
    await expect(pass({ batch_size: 1 })).rejects.toThrow('fields: {loghe: "log_He_H"}');
  expect(await store.points.countDocuments()).toBe(0);
  await expect(pass({ fields: { loghe: "log_He_H" } })).rejects.toThrow("line 2: loghe has no value");
  expect(await store.grids.findOne()).toMatchObject({ points: 2, axes: ["teff", "logg", "loghe"] });
});

test("a bad row is reported once, a changed file adds what is new, and a new grid is fed afresh", async () => {
  const { path, pass, store, submit, teffs } = await withFile("teff,logg\n30000,5\n31,5\n32000,5\n");
  await expect(pass()).rejects.toThrow(/added 2.*\n.*p.csv, line 3: 31 is outside/);
  expect((await pass()).msg).toBe("added 0");
  await writeFile(path, "teff,logg\n30000,5\n31000,5\n32000,5\n");
  expect((await pass()).msg).toBe("read 3; added 1");
  await deleteGrid(store, "g");
  for (const name of ["fed_points", "fed_positions"])
    expect(await store.db.collection(name).countDocuments()).toBe(0);
  await submit(GRID);
  await pass();
  expect(await teffs()).toEqual([30000, 31000, 32000]);
});

test("a folder is filtered, and fed no further than the stream limit until there is room", async () => {
  const { folder, pass, compute, teffs } = await feedingProject(() => ({
    source: "file",
    path: "in",
    stream_limit: 2,
    filter: { teff: { max: 40000 } },
  }));
  await expect(pass()).rejects.toThrow("There is no file or folder");
  await mkdir(join(folder, "in"));
  await writeFile(join(folder, "in/a.tsv"), "teff\tlogg\n30000\t5\n50000\t5\n31000\t5\n32000\t5\n");
  await writeFile(join(folder, "in/b.jsonl"), '{"teff": 33000, "logg": 5}');
  await writeFile(join(folder, "in/c.csv.part"), "teff,logg\n34000,5\n");
  await pass();
  expect(await teffs()).toEqual([30000, 31000]);
  await compute(GRID);
  await pass();
  expect(await teffs()).toEqual([30000, 31000, 32000, 33000]);
});
