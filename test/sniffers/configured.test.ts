import { expect, test } from "@jest/globals";
import { chooseSniffers, configuredSniffers } from "../../sniffers/configured.js";
import { parseSniffers } from "../../sniffers/sniffers-file.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

test("a stage's sniffer keeps to its filter, batch size, stream limit and timeout", async () => {
  const { store, submit, startWorker } = await newProject();
  const pass = (name, settings = "") => {
    const chosen = chooseSniffers(parseSniffers(`${name}: {${settings}}`, "s.yaml"), [name]);
    return configuredSniffers(store, chosen, { daemon: false })[0].pass();
  };
  await submit({ name: "g", axes: { teff: { from: 30000, to: 39000, step: 1000 }, logg: 5.5 } });
  await pass("grid");
  const stop = startWorker();
  await until(() => store.grids.findOne({ _ch001: 2 }));
  await stop();

  await pass("model", "filter: {params.teff: 34000}");
  expect(await store.points.find({ _ch001: 1 }).toArray()).toMatchObject([{ params: { teff: 34000 } }]);
  await pass("model", "batch_size: 2");
  expect(await store.streams.length("model")).toBe(3);
  await pass("model", "stream_limit: 4");
  expect(await store.streams.length("model")).toBe(4);
  store.streams.length = () => new Promise(() => {});
  await expect(pass("model", "timeout_s: 0.01")).rejects.toThrow("longer than timeout_s");
});
