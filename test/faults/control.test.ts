import { expect, test } from "@jest/globals";
import { deleteGrid } from "../../grids/control/delete.js";
import { gridOf, newRig, until } from "./rig.js";

async function wakeAndStop(worker, rig) {
  const { _id } = await rig.store.nodes.findOne({ pid: worker.pid });
  const woken = new Date();
  worker.kill("SIGCONT");
  await until(() => rig.store.nodes.findOne({ _id, seen_at: { $gt: woken }, running: [] }));
  worker.kill("SIGTERM");
  await worker;
}

test("a result that is published after its grid was deleted and submitted again does not join the new grid", async () => {
  const rig = await newRig();
  rig.startSniffers();
  await rig.submit(gridOf("g", 30000));
  const order = { act: "freeze", at: "grid_out.bulkWrite _ch001_claim.outcome" };
  const sleeper = rig.workerProcess({ order });
  await sleeper.untilStruck();
  await deleteGrid(rig.store, "g");
  rig.startWorker();
  await rig.submit(gridOf("g", 35000));
  await rig.done("g");
  await wakeAndStop(sleeper, rig);
  await rig.expectSound();
  expect(await rig.store.models.distinct("params.teff")).toEqual([35000]);
  expect(await rig.status("g")).toMatchObject({ state: "done", models: 1, spectra: 1 });
});

test("points of a replaced grid that are stored late do not keep it from ending", async () => {
  const rig = await newRig();
  rig.startSniffers();
  rig.startWorker();
  await rig.submit(gridOf("g", 30000));
  await rig.done("g");
  const old = await rig.store.points.findOne();
  await rig.submit(gridOf("g", 31000));
  await rig.done("g");
  await rig.store.points.insertOne({ ...old, _id: "late", rec_id: "late", key: "late", _ch001: 0 });
  expect(await rig.done("g")).toMatchObject({ points: 1, models: 1, spectra: 1 });
  await rig.expectSound();
});

test("a model that is published while its grid is being changed stays current", async () => {
  const rig = await newRig({ rules: [{ gate: true }] });
  rig.startSniffers();
  await rig.submit(gridOf("g", 30000));
  const worker = rig.workerProcess({
    args: ["--stage", "model"],
    order: { act: "kill", at: "model_out.insertMany" },
  });
  rig.startWorker({ stages: ["grid", "spectrum"] });
  await rig.running(1);
  await rig.submit({ ...gridOf("g", 30000), spectrum: { range: [5000, 5010] } });
  await until(async () => (await rig.store.grids.findOne())._ch001 === 2);
  await rig.standIn.openGate();
  await worker;
  rig.startWorker();
  expect(await rig.done("g")).toMatchObject({ models: 1, spectra: 1 });
  expect(await rig.store.spectra.distinct("range", { _is_enable: 1 })).toEqual([5000, 5010]);
  await rig.expectSound();
});

test("a deletion between a submission's steps leaves the new grid its programs", async () => {
  const rig = await newRig({ env: { STARGRID_LEASE_S: "30" } });
  await rig.compute(gridOf("g", 30000));
  const file = await rig.writeGrid(gridOf("g", 31000));
  const submit = rig.sabotaged(["submit", file], { act: "freeze", at: "meta.findOneAndUpdate" });
  await submit.untilStruck();
  await deleteGrid(rig.store, "g");
  submit.kill("SIGCONT");
  expect((await submit).exitCode).toBe(0);
  rig.startSniffers();
  rig.startWorker();
  expect(await rig.done("g")).toMatchObject({ models: 1, spectra: 1, failed: 0 });
});

test("a submission that is killed half way leaves no file behind", async () => {
  const rig = await newRig();
  const file = await rig.writeGrid(gridOf("g", 30000));
  await rig.sabotaged(["submit", file], { act: "kill", at: "meta.findOneAndUpdate" });
  expect(await rig.store.recipes.countDocuments()).toBe(3);
  rig.startSniffers();
  await until(async () => (await rig.store.recipes.countDocuments()) === 0);
  await rig.expectSound();
});

test("an upload that goes on after it was swept is swept again", async () => {
  const rig = await newRig();
  const chunks = rig.store.db.collection("fs.chunks");
  async function* slowly() {
    yield Buffer.alloc(2 ** 20);
    await until(() => chunks.findOne());
    rig.startSniffers();
    await until(async () => !(await chunks.findOne()));
    yield Buffer.alloc(2 ** 20);
  }
  await rig.store.files.write("late", slowly());
  await until(async () => !(await chunks.findOne()));
  await rig.expectSound();
});
