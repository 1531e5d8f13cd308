import { expect } from "@jest/globals";
import { gridOf, newRig, until } from "../rig.js";

/** Repeats a trial, whose victim dies at a step that none has died at, until a victim lives. Returns the steps. */
export async function atEveryStep(trial) {
  const spare = [];
  for (;;) {
    const step = await trial({ act: "kill", spare }, spare.length);
    if (!step) return spare;
    spare.push(step);
  }
}

/** Waits until the victim is struck or has nothing left to do, and sees it out. Returns the step, if it was struck. */
export async function fate(victim, isIdle) {
  await until(async () => victim.struck().length > 0 || (await isIdle()));
  victim.kill("SIGTERM");
  await victim;
  return victim.struck()[0];
}

export const isDone = (rig, name) => async () => (await rig.status(name)).state === "done";

export async function killWorkerAtEveryStep(transport) {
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
  expect(steps).toEqual(expect.arrayContaining([...wanted, /outbox/, /program/].map(expect.stringMatching)));
}
