import { expect, test } from "@jest/globals";
import { STAGES } from "../../shared/domain/stages.js";
import { claimReady } from "../../shared/queue/claim.js";
import { startQueued } from "../../shared/queue/start.js";
import { forwardSniffer } from "../../sniffers/forward.js";
import { patrolSniffer } from "../../sniffers/patrol/patrol.js";
import { sniffForever } from "../../sniffers/sniffer.js";
import { gridOf, newRig, TRANSPORTS, until } from "./rig.js";

/** Repeats a trial, whose victim dies at a step that none has died at, until a victim lives. Returns the steps. */
async function atEveryStep(trial) {
  const spare = [];
  for (;;) {
    const step = await trial({ act: "kill", spare }, spare.length);
    if (!step) return spare;
    spare.push(step);
  }
}

/** Waits until the victim is struck or has nothing left to do, and sees it out. Returns the step, if it was struck. */
async function fate(victim, isIdle) {
  await until(async () => victim.struck().length > 0 || (await isIdle()));
  victim.kill("SIGTERM");
  await victim;
  return victim.struck()[0];
}

const isDone = (rig, name) => async () => (await rig.status(name)).state === "done";

for (const transport of TRANSPORTS)
  test(`a ${transport} worker killed at any step loses nothing`, async () => {
    const rig = await newRig({ transport });
    rig.startSniffers();
    const steps = await atEveryStep(async (order, n) => {
      const { grid } = await rig.submit(gridOf(`g${n}`, 30000 + n));
      const step = await fate(rig.workerProcess({ order }), isDone(rig, grid));
      const stop = rig.startWorker();
      expect({ step, ...(await rig.done(grid)) }).toMatchObject({ step, models: 1, spectra: 1, failed: 0 });
      await rig.expectSound();
      await stop();
      return step;
    });
    const wanted =
      transport === "http" ? [/take/, /POST files/, /commit/] : [/xreadgroup/, /fs.chunks/, /outcome/];
    expect(steps).toEqual(
      expect.arrayContaining([...wanted, /outbox/, /program/].map(expect.stringMatching)),
    );
  });

test("a sniffer killed at any step loses nothing", async () => {
  const rig = await newRig();
  const { store } = rig;
  rig.startWorker();
  rig.inProcess((signal) => sniffForever(store, patrolSniffer(store), signal));
  const steps = await atEveryStep(async (order, n) => {
    const { grid } = await rig.submit(gridOf(`g${n}`, 30000 + n));
    const step = await fate(rig.sabotaged(["sniff", ...STAGES], order), isDone(rig, grid));
    const stops = STAGES.map((stage) =>
      rig.inProcess((signal) => sniffForever(store, forwardSniffer(store, stage, { daemon: true }), signal)),
    );
    expect(await rig.done(grid)).toMatchObject({ models: 1, spectra: 1, failed: 0 });
    expect(await store.points.countDocuments({ _ch001_attempts: { $exists: true } })).toBe(0);
    await rig.expectSound();
    await Promise.all(stops.map((stop) => stop()));
    return step;
  });
  expect(steps.length).toBeGreaterThanOrEqual(2 * STAGES.length);
});

/** Leaves one of each thing that the patrol mends, all long overdue. */
async function makeMess(rig, n) {
  const { store } = rig;
  const name = `g${n}`;
  await rig.compute({ name: "doomed", axes: { teff: 20000 + n, logg: 5.2 } });
  await rig.compute({ name, axes: { teff: 30000 + n, logg: [5.2, 5.4, 5.6] } });
  const [model] = await store.models.find({ grid: name }).toArray();
  await store.models.deleteMany({ grid: name, _id: { $ne: model._id } });
  await store.files.markUnreferenced(
    await store.db
      .collection("fs.files")
      .distinct("_id")
      .then((ids) => ids.map(String)),
  );
  await store.points.updateMany({ grid: name }, { $set: { _ch001: 0 } });
  const { token, ids } = await claimReady(store.queues.model, { grid: name }, 3);
  const started = [model._id, ids.find((id) => id !== model._id)].map((rec_id) => ({ rec_id, token }));
  await startQueued(store.queues.model, started, { _id: "gone", lease_ms: 1 });
  const { recipe, node, cpu_s, files, attempts } = model;
  const past = new Date(Date.now() - 60_000);
  const outcome = { recipe, node, cpu_s, files, data: { attempts } };
  await store.points.updateOne(
    { _id: model._id },
    { $set: { "_ch001_claim.outcome": outcome, "_ch001_claim.committed_at": past } },
  );
  await store.points.updateMany({ grid: name }, { $set: { "_ch001_claim.at": past } });
  await store.models.deleteOne({ _id: model._id });
  await store.grids.updateOne({ _id: "doomed" }, { $set: { _is_enable: 0 } });
  return name;
}

test("a patrol killed at any step loses nothing", async () => {
  const rig = await newRig();
  const steps = await atEveryStep(async (order, n) => {
    const grid = await makeMess(rig, n);
    const victim = rig.sabotaged(["sniff", "patrol", "--once"], order);
    await victim;
    const stops = [rig.startSniffers(), rig.startWorker()];
    expect(await rig.done(grid)).toMatchObject({ models: 3, failed: 0 });
    await rig.expectSound();
    await Promise.all(stops.map((stop) => stop()));
    expect(await rig.store.models.countDocuments({ grid: "doomed" })).toBe(0);
    return victim.struck()[0];
  });
  const wanted = [/model_out.insertMany/, /overdue_at/, /grids.deleteOne/, /fs.chunks.deleteMany/];
  expect(steps).toEqual(expect.arrayContaining(wanted.map(expect.stringMatching)));
});
