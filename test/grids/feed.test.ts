import { expect, test } from "@jest/globals";
import { deleteGrid } from "../../grids/control/delete.js";
import { Feed } from "../../grids/feed/feed.js";
import { newProject } from "../support/project.js";

const EMPTY = { name: "g", points: [] };
const at = (...teffs) => teffs.map((teff) => ({ params: { teff, logg: 5.5 }, origin: `row ${teff}` }));

async function feed(store, points) {
  const opened = await Feed.open(store, "g");
  const fed = await opened.add(points);
  await opened.close();
  return fed;
}
const enabled = (collection) => collection.find({ _is_enable: 1 }).sort({ "params.teff": 1 }).toArray();

test("fed points take the grid's settings, and count once however often they come", async () => {
  const { store, submit, compute } = await newProject();
  const grid = {
    ...EMPTY,
    exclude: [{ teff: 33000 }],
    overrides: [{ where: { teff: 31000 }, keywords: { ND: 50 } }],
    spectrum: { range: [4000, 4100] },
  };
  await submit(grid);
  const points = [30000, 31000, 31000, 33000].map((teff) => ({
    params: { teff, logg: 5.5, loghe: -2 },
    origin: "",
  }));
  expect(await feed(store, points)).toEqual({ added: 2, excluded: 1, refused: [] });
  expect((await feed(store, points)).added).toBe(0);
  expect(await compute(grid)).toMatchObject({ points: 2, spectra: 2, axes: ["teff", "logg", "loghe"] });
  expect((await enabled(store.models)).map((model) => model.user_keywords)).toEqual([{}, { ND: 50 }]);
});

test.each([
  [{}, { teff: 30, logg: 5 }, "temperature in K"],
  [{}, { teff: 3e4, logg: 5, logc: -4 }, "cannot vary logc"],
  [{ model: { keywords: { VTB: 2 } } }, { teff: 3e4, logg: 5, vturb: 5 }, "cannot vary vturb"],
  [{ axes: { teff: 3e4, logg: 5, loghe: -2 } }, { teff: 4e4, logg: 5 }, "axes are teff, logg, loghe"],
  [{ engine: "lte" }, { teff: 9000, logg: 5 }, "covers 15000 to 80000"],
  [{ engine: "lte" }, { teff: 80000, logg: 3.5 }, "Eddington"],
])("a grid with %j refuses %j", async (settings, params, cause) => {
  const { store, submit } = await newProject();
  await submit({ ...EMPTY, ...settings });
  const { refused } = await feed(store, [{ params, origin: "" }]);
  expect(refused[0].cause).toContain(cause);
  expect(await store.points.countDocuments()).toBe(0);
});

test("fed points follow a resubmission, and come back when an exclusion is lifted", async () => {
  const { store, submit, compute } = await newProject();
  await submit(EMPTY);
  await feed(store, at(30000, 31000));
  await compute(EMPTY);
  const model = { keywords: { ND: 50 } };
  const changed = { ...EMPTY, points: [{ teff: 35000, logg: 5.5 }], model };
  expect(await compute({ ...changed, exclude: [{ teff: 31000 }] })).toMatchObject({ points: 2, models: 2 });
  expect(await compute(changed)).toMatchObject({ points: 3, models: 3 });
  expect((await enabled(store.models)).map((each) => each.user_keywords.ND)).toEqual([50, 50, 50]);
});

test("a resubmission that a fed point does not fit is refused, and names the point", async () => {
  const { store, submit } = await newProject();
  await submit(EMPTY);
  await feed(store, at(12000));
  await expect(submit({ ...EMPTY, engine: "lte" })).rejects.toThrow(
    /teff=12000 logg=5.5 \(row 12000\).*covers/,
  );
  expect((await submit({ ...EMPTY, engine: "lte", exclude: [{ teff: 12000 }] })).change).toBe("changed");
});

test.each(["finishes", "dies and repeats"])("a feeder that a resubmission overtook %s", async (fate) => {
  const { store, submit, compute } = await newProject();
  await submit(EMPTY);
  const overtaken = await Feed.open(store, "g");
  const changed = { ...EMPTY, model: { keywords: { ND: 50 } } };
  await compute(changed);
  if (fate === "finishes") {
    await overtaken.add(at(30000));
    await overtaken.close();
  } else {
    store.grids.findOneAndUpdate = () => Promise.reject(new Error("killed"));
    await expect(overtaken.add(at(30000))).rejects.toThrow("killed");
    delete store.grids.findOneAndUpdate;
    await feed(store, at(30000));
  }
  expect(await compute(changed)).toMatchObject({ points: 1, models: 1 });
  expect(await enabled(store.points)).toMatchObject([{ user_keywords: { ND: 50 } }]);
});

test("a feeder that a deletion overtook leaves nothing to a new grid of that name", async () => {
  const { store, submit, compute } = await newProject();
  await submit(EMPTY);
  const overtaken = await Feed.open(store, "g");
  await overtaken.add(at(30000));
  await deleteGrid(store, "g");
  await submit(EMPTY);
  await expect(overtaken.add(at(31000))).rejects.toThrow("was deleted");
  expect(await compute({ ...EMPTY, priority: 1, model: { start: "cold" } })).toMatchObject({ points: 0 });
  expect(await store.points.countDocuments()).toBe(0);
});

test("a point that brings its model needs only a spectrum, under any later settings", async () => {
  const { store, compute } = await newProject();
  await compute({ name: "other", axes: { teff: 30000, logg: 5.5 } });
  const { _id, rec_id, grid, revision, order, params, ...model } = await store.models.findOne();
  await compute(EMPTY);
  await feed(store, [{ params, origin: "a.7", model: { ...model, key: "given", cpu_s: 0 } }]);
  const changed = { ...EMPTY, model: { keywords: { ND: 50 } }, spectrum: { range: [4000, 4100] } };
  expect(await compute(changed)).toMatchObject({ points: 1, models: 1, spectra: 1 });
  expect(await store.models.find({ grid: "g" }).toArray()).toMatchObject([{ key: "given", cpu_s: 0 }]);
});
