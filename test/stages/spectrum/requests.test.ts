import { expect, test } from "@jest/globals";
import { pauseGrid, retryGrid } from "../../../grids/control/control.js";
import { invariants } from "../../../grids/doctor/invariants.js";
import { failedPoints } from "../../../grids/status/failures.js";
import { forwardSniffer } from "../../../sniffers/forward.js";
import { patrolSniffer } from "../../../sniffers/patrol/patrol.js";
import { PIPELINE } from "../../../stages/pipeline.js";
import { newProject } from "../../support/project.js";
import { until } from "../../support/until.js";

const GRID = { name: "g", axes: { teff: [30000, 31000], logg: 5.5 }, spectrum: { range: [4000, 4010] } };

test("a model's spectra are computed, fail and are retried apart, and its channel sums them up", async () => {
  const { store, submit, startSniffers, startWorker, done } = await newProject();
  await submit({ ...GRID, name: "red", spectrum: { range: [6000, 6010] } });
  await pauseGrid(store, "red");
  await submit(GRID);
  const [red, blue] = await Promise.all(
    ["red", "g"].map(async (_id) => (await store.grids.findOne({ _id })).spectrum_recipe),
  );
  const spectra = [{ params: { vturb: 1 } }, { params: { vturb: 5 } }, { params: {}, recipe: red }];
  await store.recipes.updateOne({ _id: blue }, { $set: { spectra } });
  const ran = [];
  let broken = true;
  const run = async (job) => {
    const { teff, vturb } = job.record.params;
    ran.push([teff, vturb]);
    if (!(broken && teff === 30000 && vturb === 5)) return PIPELINE.spectrum(job);
    return { data: {}, cpu_s: 0, files: [], failure: { kind: "spectrum", reason: "It broke." } };
  };
  startSniffers();
  startWorker({ pipeline: { ...PIPELINE, spectrum: run } });

  expect(await done("g")).toMatchObject({ models: 2, spectra: 5, failed: 1, finished: 2 });
  const models = () => store.models.find().sort({ "params.teff": 1 }).toArray();
  expect(await models()).toMatchObject([
    { _ch001: 3, _ch001_failure: { reason: "It broke." } },
    { _ch001: 2 },
  ]);
  expect(await failedPoints(store, "g", 9)).toMatchObject([{ params: { teff: 30000, vturb: 5 } }]);
  expect(await store.spectra.distinct("key")).toHaveLength(5);
  expect(await store.spectra.countDocuments({ range: [6000, 6010] })).toBe(2);

  broken = false;
  ran.length = 0;
  expect(await retryGrid(store, "g")).toBe(1);
  expect(await done("g")).toMatchObject({ spectra: 6, failed: 0, finished: 2 });
  expect(ran).toEqual([[30000, 5]]);
  expect((await models())[0]).not.toHaveProperty("_ch001_failure");
  expect(await invariants(store).results()).toEqual([]);
});

test("a sniffer's filter chooses spectra by the fields of their models", async () => {
  const { store, submit, startWorker } = await newProject();
  await submit(GRID);
  startWorker({ stages: ["grid", "model"] });
  await until(async () => {
    for (const stage of ["grid", "model"]) await forwardSniffer(store, stage, { daemon: false }).pass();
    return (await store.points.countDocuments({ _ch001: 2 })) === 2;
  });
  await store.models.updateOne({ "params.teff": 31000 }, { $set: { flux_error: 0.5 } });
  await forwardSniffer(store, "spectrum", { daemon: false, filter: { flux_error: 0.5 } }).pass();
  for (const collection of [store.models, store.requests])
    expect(await collection.distinct("params.teff", { _ch001: 1, _ch001_cnt: 1 })).toEqual([31000]);
});

test("the patrol mends a model that a dead process left without its request or its summary", async () => {
  const { store, compute, startSniffers, startWorker, done, status } = await newProject();
  await compute(GRID);
  await store.models.updateOne({ "params.teff": 30000 }, { $set: { _ch001: 1 } });
  await store.models.updateOne({ "params.teff": 31000 }, { $set: { _ch001: 0 } });
  await store.requests.deleteOne({ "params.teff": 31000 });
  expect((await status("g")).state).toBe("running");
  await patrolSniffer(store).pass();
  expect(await store.requests.countDocuments()).toBe(2);
  startSniffers();
  startWorker();
  expect(await done("g")).toMatchObject({ spectra: 2 });
});
