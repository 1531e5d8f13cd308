import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { deleteGrid } from "../../grids/control/delete.js";
import { sweepFiles } from "../../shared/files/sweep-files.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

const gridOf = (teff, more = {}) => ({
  name: "g",
  axes: { teff, logg: 5.2 },
  spectrum: { range: [4000, 4100] },
  ...more,
});
const enabled = async (collection, grid = "g") =>
  (await collection.find({ grid, _is_enable: 1 }).toArray()).map(({ params }) => params.teff).sort();

test("a changed grid computes only its new points, and changing it back computes nothing", async () => {
  const { compute, standIn, store } = await newProject();
  await compute(gridOf([30000, 32000]));
  const before = (await standIn.runs()).length;
  expect(await compute(gridOf([32000, 34000]))).toMatchObject({ points: 2, models: 2, spectra: 2 });
  const runs = await standIn.runs();
  expect(new Set(runs.slice(before).map(({ teff }) => teff))).toEqual(new Set([34000]));
  for (const collection of [store.points, store.models, store.spectra]) {
    expect(await enabled(collection)).toEqual([32000, 34000]);
  }
  await compute(gridOf([30000, 32000]));
  expect(await standIn.runs()).toHaveLength(runs.length);
  expect(await enabled(store.spectra)).toEqual([30000, 32000]);
});

test("a changed spectrum computes spectra only; a changed keyword, models too; a changed start, nothing", async () => {
  const { compute, standIn, store } = await newProject();
  await compute(gridOf([30000]));
  const models = (await standIn.runs("tlusty")).length;
  await compute(gridOf([30000], { spectrum: { range: [4200, 4300] } }));
  expect((await store.spectra.find({ _is_enable: 1 }).toArray()).map(({ range }) => range)).toEqual([
    [4200, 4300],
  ]);
  const spectra = (await standIn.runs("synspec")).length;
  await compute(gridOf([30000], { model: { start: "cold" }, priority: 3 }));
  expect((await store.spectra.find({ _is_enable: 1 }).toArray()).map(({ range }) => range)).toEqual([
    [4000, 4100],
  ]);
  expect(await standIn.runs()).toHaveLength(models + spectra);
  await compute(gridOf([30000], { model: { keywords: { NITER: 40 } } }));
  expect((await standIn.runs("tlusty")).length).toBeGreaterThan(models);
  expect(await enabled(store.models)).toEqual([30000]);
});

test("another grid reuses a model and shares its files, which outlive the first grid and go with the last", async () => {
  const { compute, standIn, store } = await newProject();
  await compute(gridOf([30000]));
  const runs = (await standIn.runs()).length;
  const explicit = { name: "h", axes: { teff: 30000, logg: 5.2, loghe: -1 } };
  expect(await compute(gridOf([], explicit))).toMatchObject({ spectra: 1, engine_cpu_s: 0 });
  expect(await standIn.runs()).toHaveLength(runs);

  await deleteGrid(store, "g");
  for (const collection of [store.models, store.spectra]) {
    const [record, ...others] = await collection.find().toArray();
    expect(others).toEqual([]);
    expect(record).toMatchObject({ grid: "h", reused_from: "g", params: explicit.axes });
    for (const file of record.files) expect(await store.files.read(file)).toHaveLength(file.length);
  }
  await deleteGrid(store, "h");
  await sweepFiles(store);
  const runtime = await store.runtimes.findOne();
  const left = await store.db.collection("fs.chunks").distinct("files_id");
  expect(new Set(left.map(String))).toEqual(new Set(runtime.files.map(({ id }) => id)));
});

test("a model that is running while the grid changes is recorded under the new submission", async () => {
  const { submit, startSniffers, startWorker, standIn, store, done } = await newProject({
    rules: [{ gate: true }],
  });
  await submit(gridOf([30000, 32000]));
  startSniffers();
  startWorker();
  await until(async () => (await standIn.runs()).length === 2);
  await submit(gridOf([32000], { spectrum: { range: [4200, 4300] } }));
  await until(() => store.points.findOne({ _is_enable: 0 }));
  await standIn.openGate();
  await done("g");
  await until(async () => (await store.models.countDocuments()) === 2);
  expect(await enabled(store.models)).toEqual([32000]);
  expect((await store.spectra.find().toArray()).map(({ range }) => range)).toEqual([[4200, 4300]]);
});

test("after any burst of submissions, the enabled records are exactly those of the last", async () => {
  const { submit, startSniffers, startWorker, store, done } = await newProject();
  startSniffers();
  startWorker({ slots: 4 });
  const version = fc.record({
    teffs: fc.subarray([30000, 31000, 32000, 33000], { minLength: 1 }),
    from: fc.constantFrom(4000, 4050, undefined),
  });
  let count = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(version, { minLength: 2, maxLength: 5 }), async (versions) => {
      const name = `$g/${count++}`;
      for (const { teffs, from } of versions)
        await submit(gridOf(teffs, { name, spectrum: from && { range: [from, 4100] } }));
      await done(name);
      await until(async () => !(await store.models.findOne({ _ch001: 1 })));
      const { teffs, from } = versions.at(-1);
      expect(await enabled(store.models, name)).toEqual(teffs);
      expect(await enabled(store.spectra, name)).toEqual(from ? teffs : []);
      expect(
        await store.spectra.countDocuments({ grid: name, _is_enable: 1, "range.0": { $ne: from ?? 0 } }),
      ).toBe(0);
    }),
    { seed: 7, numRuns: 8 },
  );
});
