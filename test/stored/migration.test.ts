import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, jest, test } from "@jest/globals";
import { Collection } from "mongodb";
import { resumeGrid } from "../../grids/control/control.js";
import { invariants } from "../../grids/doctor/invariants.js";
import { ensureFormat, FORMAT_VERSION, readMeta } from "../../shared/db/format.js";
import { missingIndexes } from "../../shared/db/indexes.js";
import { afterTest, newProject } from "../support/project.js";
import { loadDatabase, STORED } from "./stored-database.js";

const unfinished = readdirSync(STORED).filter((file) => file.startsWith("unfinished-"));

async function loaded(file = "unfinished-1.json.gz") {
  const project = await newProject({ env: { STARGRID_LEASE_S: "1.5" } });
  await project.store.db.dropDatabase();
  return { ...project, facts: await loadDatabase(project.store.db, join(STORED, file)) };
}

const contents = (db) =>
  Promise.all(
    ["meta", "grid_out", "model_out", "spectrum_requests", "spectrum_out"].map((name) =>
      db.collection(name).find().sort({ _id: 1 }).toArray(),
    ),
  );

/** The stored stand-ins refer to a folder that is gone. */
async function replacePrograms({ store, standIn }) {
  for (const name of ["tlusty/tlusty.exe", "synspec/synspec.exe"]) {
    const naming = { "files.name": name };
    const file = await store.files.write(name, await readFile(join(standIn.dir, name)));
    for (const collection of [store.recipes, store.runtimes])
      await collection.updateMany(naming, { $set: { "files.$": file } });
  }
}

test("an unfinished database of the present format is among the stored ones", () => {
  expect(unfinished).toContain(`unfinished-${FORMAT_VERSION}.json.gz`);
});

test.each(unfinished)(
  "%s has the counts that it had, and finishes with no result made twice",
  async (file) => {
    const project = await loaded(file);
    const { store, facts, status, done, standIn } = project;
    await ensureFormat(store.db);
    for (const { blocked, outdated, ...counts } of facts)
      expect(await status(counts.grid)).toMatchObject(counts);

    await replacePrograms(project);
    project.startSniffers();
    project.startWorker();
    for (const { grid, points } of facts.filter(({ state }) => state !== "paused" && state !== "done"))
      expect(await done(grid)).toMatchObject({ grid, models: points, spectra: points, failed: 0 });
    expect(await status("paused")).toMatchObject({ state: "paused", spectra: 0 });
    await resumeGrid(store, "paused");
    expect(await done("paused")).toMatchObject({ spectra: 1 });

    const ranAt = async (program) => new Set((await standIn.runs(program)).map(({ teff }) => teff));
    expect(await ranAt("tlusty")).toEqual(new Set([35000, 39000, 39100, 39200, 40000]));
    expect(await ranAt("synspec")).not.toContain(34000);
    const resumed = await store.models.findOne({ grid: "model-running" });
    expect(resumed.attempts.filter(({ step }) => step === "lte")).toHaveLength(1);
    expect(await store.models.find({ _ch001: { $ne: 2 } }).toArray()).toMatchObject([
      { params: { teff: 31000 }, _ch001: 3, _ch001_failure: { kind: "spectrum" } },
    ]);
    for (const check of ["indexes", "results", "claims"])
      expect(await invariants(store)[check]()).toEqual([]);
  },
);

test("format 1's strategies get their ids, in results, failures and checkpoints", async () => {
  const { store } = await loaded();
  await ensureFormat(store.db);
  const { attempts } = await store.models.findOne({ "params.teff": 32000 });
  expect(attempts[0]).not.toHaveProperty("strategy");
  expect(attempts.at(-1)).toMatchObject({
    strategy: "deeper-division",
    remedy: "a deeper division of the energy equation",
  });
  const dataAt = async (teff) => (await store.points.findOne({ "params.teff": teff }))._ch001_progress.data;
  expect((await dataAt(30000)).attempts.at(-1).strategy).toBe("continuation");
  const { climb, solve } = await dataAt(35000);
  expect(climb).toBeUndefined();
  expect(solve.first).toBe(0);
  expect(solve.taken).toEqual([
    { strategy: "cold-chain", after: 0 },
    { strategy: "neighbours", after: 3 },
    { strategy: "skip-coarse", after: 4 },
  ]);
});

test("a migration that stops after any write, or runs in several processes at once, ends the same", async () => {
  const { store } = await loaded();
  await Promise.all([1, 2, 3, 4].map(() => ensureFormat(store.db)));
  const expected = await contents(store.db);
  expect(expected[0]).toMatchObject([{ format: FORMAT_VERSION }]);

  const { db } = (await loaded()).store;
  let writesLeft = Infinity;
  afterTest(() => jest.restoreAllMocks());
  for (const method of ["updateOne", "updateMany", "insertMany"]) {
    const original = Collection.prototype[method];
    jest.spyOn(Collection.prototype, method).mockImplementation(async function (...args) {
      const result = await original.apply(this, args);
      if ((result.modifiedCount || result.insertedCount) && --writesLeft === 0) throw new Error("killed");
      return result;
    });
  }
  let kills = 0;
  // Each run gets one write further than the last; a repeated write that changes nothing is not counted.
  for (let allowed = 1; ; allowed = Math.ceil(++kills / 4)) {
    writesLeft = allowed;
    const error = await ensureFormat(db).catch((thrown) => thrown);
    if (!error) break;
    expect(error.message).toBe("killed");
    // From the first change to a record, a program of format 1 refuses the database.
    if (kills > 0) expect((await readMeta(db)).format).toBe(FORMAT_VERSION);
  }
  expect(kills).toBeGreaterThan(5);
  expect(await contents(db)).toEqual(expected);
});

test("a database gets the indexes that its program did not have", async () => {
  const { store } = await loaded();
  await store.models.dropIndexes();
  await ensureFormat(store.db);
  expect(await missingIndexes(store.db)).toEqual([]);
});
