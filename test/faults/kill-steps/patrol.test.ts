import { expect, test } from "@jest/globals";
import { claimReady } from "../../../shared/queue/claim.js";
import { startQueued } from "../../../shared/queue/start.js";
import { dataOf } from "../../../stages/stores.js";
import { newRig } from "../rig.js";
import { atEveryStep } from "./every-step.js";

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
  const { recipe, node, cpu_s, files } = model;
  const past = new Date(Date.now() - 60_000);
  const outcome = { recipe, node, cpu_s, files, data: dataOf("model", model) };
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
