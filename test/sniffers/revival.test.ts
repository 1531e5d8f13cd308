import { expect, test } from "@jest/globals";
import { patrolSniffer } from "../../sniffers/patrol/patrol.js";
import { EMPTY_MODEL } from "../support/outcomes.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

test("a point that had no seed is tried again once a neighbour converges, in any grid", async () => {
  const rules = [{ teff: 30000, needsSeedWithin: 0.1 }];
  const { submit, startSniffers, startWorker, done, status } = await newProject({ rules });
  startSniffers();
  startWorker();
  await submit({ name: "g", axes: { teff: 30000, logg: 5 }, model: { start: "seed" } });
  expect(await done("g")).toMatchObject({ failed: 1 });
  await submit({ name: "h", axes: { teff: 31000, logg: 5 } });
  await until(async () => (await status("g")).models === 1);
  expect(await done("g")).toMatchObject({ failed: 0 });
});

test("a point that always fails is revived once for each nearer neighbour, and three times at most", async () => {
  const { submit, startSniffers, startWorker, done, store } = await newProject();
  let tries = 0;
  const outcome = {
    data: EMPTY_MODEL,
    cpu_s: 0,
    files: [{ name: "model.7", content: Buffer.from("a model") }],
  };
  const model = async ({ record }) =>
    record.params.teff === 30000 && ++tries
      ? { ...outcome, failure: { kind: "stalled", reason: "It stalls.", retry_within: 99 } }
      : outcome;
  startSniffers();
  startWorker({ stages: ["grid"] });
  startWorker({ stages: ["model"], pipeline: { model } });
  await submit({ name: "g", axes: { teff: [30000, 31000], logg: 5 } });
  expect(await done("g")).toMatchObject({ models: 1, failed: 1 });
  expect(tries).toBe(2);
  for (const teff of [30800, 30600, 30400]) {
    await submit({ name: `near${teff}`, axes: { teff, logg: 5 } });
    await done(`near${teff}`);
    await patrolSniffer(store).pass();
    await done("g");
  }
  expect(tries).toBe(4);
  expect(await store.points.findOne({ _ch001: 3 })).toMatchObject({ revivals: 3 });
});
