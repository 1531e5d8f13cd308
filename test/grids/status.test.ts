import { expect, jest, test } from "@jest/globals";
import { deleteGrid } from "../../grids/control/delete.js";
import { allGridStatuses } from "../../grids/status/status.js";
import { voidTally, WORTH_KEEPING } from "../../shared/db/tally.js";
import { newProject } from "../support/project.js";

test("a large grid's status equals a full count, before and after its tally is kept or voided", async () => {
  const { compute, store, status } = await newProject();
  const { engine_cpu_s } = await compute({ name: "g", axes: { teff: 30000, logg: 5 } });
  const { finished_at } = await store.models.findOne();
  const model = { grid: "g", _is_enable: 1, _ch001: 2, cpu_s: 2, convective: false, finished_at };
  await store.models.insertMany(Array.from({ length: WORTH_KEEPING }, (_, i) => ({ ...model, _id: `${i}` })));
  expect(await status("g")).toMatchObject({ models: WORTH_KEEPING + 1 });
  expect((await store.grids.findOne()).tally.sums.models).toBe(WORTH_KEEPING + 1);

  await store.models.insertOne({ ...model, _id: "later", finished_at: new Date(Date.now() + 1000) });
  await store.models.updateOne({ _id: "0" }, { $set: { _is_enable: 0 } });
  expect((await status("g")).engine_cpu_s).toBeCloseTo(engine_cpu_s + 2 * WORTH_KEEPING + 2);
  await voidTally(store, "g");
  expect(await status("g")).toMatchObject({ models: WORTH_KEEPING + 1 });
});

test("a grid that is deleted while all are listed is left out", async () => {
  const { submit, store } = await newProject();
  for (const name of ["a", "b"]) await submit({ name, axes: { teff: 30000, logg: 5 } });
  const listed = await store.grids.find().sort({ _id: 1 }).toArray();
  await deleteGrid(store, "a");
  jest.spyOn(store.grids, "find").mockReturnValueOnce({ sort: () => ({ toArray: async () => listed }) });
  expect(await allGridStatuses(store)).toMatchObject([{ grid: "b" }]);
});
