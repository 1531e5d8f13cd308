import { buffer } from "node:stream/consumers";
import { expect, test } from "@jest/globals";
import { httpBroker } from "../../workers/http-broker.js";
import { storeBroker } from "../../workers/store-broker.js";
import { newServer, TOKENS } from "../support/api.js";
import { EMPTY_MODEL } from "../support/outcomes.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

const node = { _id: "n", lease_ms: 60_000 };
const OUTSIDE = /does not cover/;
const LOST = /holds no claim/;

/** Two finished grids of different families, and a worker that holds the one point of a third. */
async function holdingOnePoint() {
  const project = await newProject({ env: { STARGRID_LEASE_S: "60" } });
  const axes = { teff: 30000, logg: 5.2 };
  await project.compute({ name: "near", axes, spectrum: { range: [4000, 4100] } });
  await project.compute({ name: "other", axes, model: { atoms: "h" } });
  await project.submit({ name: "held", axes: { ...axes, teff: 31000 } });
  project.startSniffers();
  project.startWorker({ stages: ["grid"] });
  const broker = httpBroker((await newServer(project)).client(TOKENS.worker));
  const take = async () => (await broker.take(node, ["model"], 1, new AbortController().signal))[0];
  const { claim, record } = await until(take);
  const [near, other] = await Promise.all(
    ["near", "other"].map((grid) => project.store.models.findOne({ grid })),
  );
  return { store: project.store, broker, claim, record, near, other };
}

test("a worker reads its recipe, its programs and its seeds, and nothing else", async () => {
  const { store, broker, claim, record, near, other } = await holdingOnePoint();
  const recipe = await broker.recipe(claim, record.next_recipe);
  const [seed] = await broker.nearest(claim, recipe.family, record.coords, 1);
  expect(seed.files.map(({ name }) => name)).toContain("model.7");
  for (const file of [recipe.files[0], ...seed.files])
    expect(await buffer(broker.download(claim, file))).toHaveLength(file.length);

  const gridRecipe = await store.recipes.findOne({ "files.name": "grid.yaml" });
  const archives = near.files.filter(({ name }) => name.endsWith(".zip"));
  for (const file of [
    ...gridRecipe.files,
    ...(await store.spectra.findOne()).files,
    ...other.files,
    ...archives,
  ])
    await expect(buffer(broker.download(claim, { ...file, name: "model.7" }))).rejects.toThrow(OUTSIDE);
  await expect(broker.recipe(claim, gridRecipe._id)).rejects.toThrow(OUTSIDE);
  await expect(broker.nearest(claim, other.family, record.coords, 1)).rejects.toThrow(OUTSIDE);

  await broker.release(claim, {});
  await expect(broker.recipe(claim, recipe._id)).rejects.toThrow(LOST);
  await expect(buffer(broker.download(claim, recipe.files[0]))).rejects.toThrow(LOST);
  await expect(broker.upload(claim, "f", Buffer.alloc(2 ** 22))).rejects.toThrow(LOST);
});

test("a worker adds no points without the grid's claim, and stores only sound results of its own files", async () => {
  const { store, broker, claim, record, near, other } = await holdingOnePoint();
  const points = [{ params: { teff: 40000, logg: 6 }, keywords: {}, order: 0 }];
  await expect(broker.addPoints(claim, "near", 1, points)).rejects.toThrow(OUTSIDE);
  await expect(
    broker.addPoints({ ...claim, stage: "grid", rec_id: "near" }, "near", 1, points),
  ).rejects.toThrow(LOST);
  expect(await store.points.countDocuments({ grid: "near" })).toBe(1);

  const own = await broker.upload(claim, "model.7", Buffer.from("a model"));
  const sound = { data: EMPTY_MODEL, cpu_s: 1, files: [own], recipe: record.next_recipe, node: "n" };
  for (const files of [near.files, [{ ...own, sha256: "0".repeat(64) }], [{ ...own, length: 1 }]]) {
    await expect(broker.commit(claim, { ...sound, files })).rejects.toThrow(OUTSIDE);
    await expect(broker.save(claim, { data: {}, cpu_s: 1, files })).rejects.toThrow(OUTSIDE);
  }
  await expect(broker.commit(claim, { ...sound, recipe: other.recipe })).rejects.toThrow(OUTSIDE);
  for (const transport of [broker, storeBroker(store)]) {
    await expect(transport.commit(claim, { ...sound, data: {} })).rejects.toThrow(
      /malformed.*data\.attempts/,
    );
    await expect(transport.commit(claim, { ...sound, files: [] })).rejects.toThrow(/model\.7 is missing/);
  }
  expect(await store.models.countDocuments({ grid: "held" })).toBe(0);
  expect(await broker.commit(claim, sound)).toBe(true);
  expect(await store.models.findOne({ grid: "held" })).toMatchObject({ files: [own] });
});
