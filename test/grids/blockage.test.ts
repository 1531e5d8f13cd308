import { expect, test } from "@jest/globals";
import { checkPipeline } from "../../grids/doctor/pipeline.js";
import { forwardSniffer } from "../../sniffers/forward.js";
import { sniffOnce } from "../../sniffers/sniffer.js";
import { storeBroker } from "../../workers/store-broker.js";
import { newProject } from "../support/project.js";

/** A grid that waits to be expanded, and an idle node that takes nothing by itself. */
async function waiting() {
  const project = await newProject({ env: { STARGRID_LEASE_S: "600" } });
  const { store } = project;
  await project.submit({ name: "g", axes: { teff: 30000, logg: 5 } });
  const node = { _id: "n", host: "h", pid: 1, slots: 1, stages: ["grid"], lease_ms: 600_000 };
  await storeBroker(store).heartbeat({ ...node, running: [], refused: [], out_of_service: null }, []);
  const pass = (sniffer) => sniffOnce(store, sniffer, new AbortController().signal);
  return {
    store,
    node,
    sniff: (options) => pass(forwardSniffer(store, "grid", { daemon: true, ...options })),
    /** What `status` says, which `doctor` must say too. */
    async blocked() {
      const { blocked } = await project.status("g");
      const problems = (await checkPipeline(store)).map(({ problem }) => problem).join(" ");
      expect(problems.includes(`g cannot go on. ${blocked}`)).toBe(blocked !== null);
      return blocked;
    },
  };
}

test("waiting work is explained by a missing sniffer, by one for another grid, and by a filter", async () => {
  const { sniff, blocked } = await waiting();
  expect(await blocked()).toMatch(/No sniffer has looked for grid work/);
  await sniff({ grid: "other" });
  expect(await blocked()).toMatch(/No sniffer has looked for grid work/);
  await sniff({ filter: { priority: 9 } });
  expect(await blocked()).toMatch(/only what passes its filter/);
  await sniff();
  expect(await blocked()).toBeNull();
});

test("waiting work is explained by lost entries, and by a dead worker's lease, with no patrol to mend them", async () => {
  const { store, node, sniff, blocked } = await waiting();
  await sniff();
  await store.grids.updateOne({}, { $set: { "_ch001_claim.at": new Date(0) } });
  expect(await blocked()).toMatch(/reached no worker.*No patrol has run/);
  await storeBroker(store).take(node, ["grid"], 1, AbortSignal.abort());
  expect(await blocked()).toBeNull();
  await store.grids.updateOne({}, { $set: { "_ch001_claim.at": new Date(0) } });
  expect(await blocked()).toMatch(/A worker has stopped answering.*No patrol has run/);
});
