import { expect, test } from "@jest/globals";
import { gridOf, isAlive, newRig, TRANSPORTS, until } from "../faults/rig.js";

const FREE = {
  _ch001: { $lt: 2 },
  "_ch001_claim.node": { $exists: false },
  _ch001_attempts: { $exists: false },
};
const env = { STARGRID_LEASE_S: "12" };

for (const transport of TRANSPORTS) {
  test(`a ${transport} worker in a batch job takes no work that would outlast its time limit, but takes what fits, and ends when idle`, async () => {
    const rig = await newRig({ transport, env: { STARGRID_LEASE_S: "3" } });
    await rig.compute({ name: "slow", axes: { teff: 30000, logg: 5.2 } });
    await rig.store.models.updateMany({}, { $set: { cpu_s: 7200 } });
    await rig.submit({ name: "slow", axes: { teff: [30000, 31000], logg: 5.2 } });
    await rig.submit(gridOf("quick", 40000));
    rig.startSniffers();
    const stop = rig.startWorker({ timeLimitMs: 3_600_000 });
    expect(await rig.done("quick")).toMatchObject({ spectra: 1 });
    const blocked = await until(async () => (await rig.status("slow")).blocked);
    expect(blocked).toMatch(/takes up to 2\.0 h, and the node has only \d+ min left/);
    await stop();

    const { exitCode } = await rig.workerProcess({
      args: ["--time-limit", "1h", "--exit-when-idle", "2s"],
    });
    expect(exitCode).toBe(0);
    expect(await rig.store.points.countDocuments({ grid: "slow", ...FREE })).toBe(1);
  });

  for (const signal of ["SIGUSR1", "SIGUSR2"])
    test(`a ${transport} worker in a batch job hands its work back free on ${signal}, and opens no inspector`, async () => {
      const rig = await newRig({ transport, env, rules: [{ gate: true }] });
      rig.startSniffers();
      await rig.submit(gridOf("g", 30000));
      const worker = rig.workerProcess();
      await rig.running(1);
      worker.kill(signal);
      const { exitCode, stderr } = await worker;
      expect(exitCode).toBe(0);
      expect(stderr).not.toMatch(/debugger|inspector/i);
      expect(await rig.store.points.countDocuments(FREE)).toBe(1);
      expect(isAlive((await rig.standIn.runs())[0].pid)).toBe(false);
    });
}

test("a worker whose time is up hands its work back free, and a busy one is not idle", async () => {
  const rig = await newRig({ env, rules: [{ gate: true }] });
  rig.startSniffers();
  await rig.submit(gridOf("g", 30000));
  const stop = rig.startWorker({ stages: ["grid"] });
  await until(() => rig.store.points.findOne({ _ch001: 1 }));
  await stop();
  const { exitCode, stderr } = await rig.workerProcess({
    args: ["--time-limit", "8s", "--exit-when-idle", "5s"],
  });
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/its time is up/);
  expect(await rig.store.points.countDocuments(FREE)).toBe(1);
});
