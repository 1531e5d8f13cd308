import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { scaledDistance } from "../../../shared/domain/scaled-axes.js";
import { nearestModels } from "../../../stages/model/nearest-models.js";
import { newProject } from "../../support/project.js";

const within = (min, max) => fc.integer({ min: 0, max: 1e6 }).map((n) => min + ((max - min) * n) / 1e6);
const point = fc.noBias(fc.record({ teff: within(20000, 60000), logg: within(4, 7), loghe: within(-4, 1) }));

test.each([5, 300, 6000])("among %d models the nearest are those that a full scan finds", async (size) => {
  const { store } = await newProject();
  const all = fc.sample(point, { seed: 1, numRuns: size });
  await store.recipes.insertOne({ _id: "r", physics: "p" });
  await store.models.insertMany([
    ...all.map((coords, i) => ({ _id: `${i}`, key: `${i}`, family: "f", recipe: "r", coords, files: [] })),
    ...all
      .slice(0, 5)
      .map((coords, i) => ({ _id: `twin${i}`, key: `${i}`, family: "f", recipe: "r", coords, files: [] })),
    { _id: "other", key: "other", family: "other", coords: all[0], files: [] },
  ]);
  for (const target of [all[0], ...fc.sample(point, { seed: 2, numRuns: 12 })]) {
    const wanted = all.map((coords) => scaledDistance(target, coords)).sort((a, b) => a - b);
    const found = await nearestModels(store, "f", target, 20);
    expect(found.map(({ distance }) => distance)).toEqual(wanted.slice(0, 20));
  }
});
