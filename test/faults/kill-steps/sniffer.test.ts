import { expect, test } from "@jest/globals";
import { STAGES } from "../../../shared/domain/stages.js";
import { forwardSniffer } from "../../../sniffers/forward.js";
import { patrolSniffer } from "../../../sniffers/patrol/patrol.js";
import { sniffForever } from "../../../sniffers/sniffer.js";
import { gridOf, newRig } from "../rig.js";
import { atEveryStep, fate, isDone } from "./every-step.js";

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
