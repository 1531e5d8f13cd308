import { mkdir, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { ObjectId } from "mongodb";
import { invariants } from "../../grids/doctor/invariants.js";
import { ModelFile } from "../../shared/domain/model-result.js";
import { SpectrumFile } from "../../shared/domain/records.js";
import { gridOf, newRig, until } from "../faults/rig.js";

const GRID = gridOf("g", [30000, 31000]);
const WHOLE = { models: 2, spectra: 2, failed: 0 };
const AT = { grid: "g", "params.teff": 30000 };

async function computed() {
  const rig = await newRig({ env: { STARGRID_LEASE_S: "6" } });
  await rig.compute(GRID);
  return rig;
}

async function faults(store) {
  const found = [];
  for (const check of Object.values(invariants(store))) found.push(...(await check()));
  return found.filter(({ level }) => level === "fault");
}

async function damage(store, collection, filter, name) {
  const { files } = await collection.findOne({ ...filter, "files.name": name });
  const { id, length } = files.find((file) => file.name === name);
  const chunk = { files_id: new ObjectId(id), n: 0 };
  await store.db.collection("fs.chunks").updateOne(chunk, { $set: { data: Buffer.alloc(length) } });
}

const HARMS = {
  "a lost model": [({ models }) => models.deleteOne(AT), /marked done and has no model: teff=30000/],
  "a disabled spectrum": [
    ({ spectra }) => spectra.updateOne(AT, { $set: { _is_enable: 0 } }),
    /only a disabled spectrum/,
  ],
  "a second spectrum": [
    async ({ spectra }) => spectra.insertOne({ ...(await spectra.findOne(AT)), _id: "twin" }),
    /still has a current spectrum/,
  ],
  "a failure beside a result": [
    ({ points }) => points.updateOne(AT, { $set: { _ch001: 3 } }),
    /marked failed and has a model/,
  ],
  "a claim made by hand": [
    ({ points }) => points.updateOne(AT, { $set: { _ch001: 1 } }),
    /_ch001: 1 and no claim: 1/,
  ],
  "a model with no atmosphere": [
    async ({ models, files }) => {
      await files.markUnreferenced(await models.distinct("files.id", AT));
      await models.updateOne(AT, { $set: { files: [] } });
    },
    /model is malformed: g at teff=30000.*model.7 is missing/,
  ],
  "a spectrum with no range": [
    ({ spectra }) => spectra.updateOne(AT, { $unset: { range: "" } }),
    /spectrum is malformed: g at teff=30000.*data.range/,
  ],
  "a lost request": [({ requests }) => requests.deleteOne(AT), /model lacks a spectrum request: teff=30000/],
  "a dropped index": [({ requests }) => requests.dropIndex("model_id_1"), /spectrum_requests \(model_id\)/],
  "an orphan chunk": [
    ({ db }) =>
      db.collection("fs.chunks").insertOne({ files_id: new ObjectId(), n: 3, data: Buffer.alloc(1) }),
    /no record names: 1/,
  ],
  "a damaged spectrum": [
    (store) => damage(store, store.spectra, AT, SpectrumFile.Spectrum),
    /spectrum.f64 of g at teff=30000/,
  ],
  "a damaged log": [(store) => damage(store, store.spectra, AT, SpectrumFile.Archive), /synspec.zip of g/],
  "a damaged program": [(store) => damage(store, store.recipes, {}, "tlusty/tlusty.exe"), /tlusty.exe of g/],
};

test("the doctor finds each kind of harm, and its mending leads to a sound project", async () => {
  const rig = await computed();
  expect(await faults(rig.store)).toEqual([]);
  for (const [name, [harm, message]] of Object.entries(HARMS)) {
    await harm(rig.store);
    const found = await faults(rig.store);
    expect([name, found.map(({ problem }) => problem).join(" ")]).toEqual([
      name,
      expect.stringMatching(message),
    ]);
    for (const { mend } of found) await mend();
    const stops = [rig.startWorker(), rig.startSniffers()];
    await rig.done("g");
    for (const { mend } of await faults(rig.store)) await mend();
    expect(await rig.done("g")).toMatchObject(WHOLE);
    await rig.expectSound();
    await Promise.all(stops.map((stop) => stop()));
  }
});

test("doctor --mend has a damaged model computed again, for every grid that shares it", async () => {
  const rig = await computed();
  await rig.compute({ ...GRID, name: "h" });
  await damage(rig.store, rig.store.models, AT, ModelFile.Atmosphere);
  const before = await rig.cli(["doctor"]);
  expect(before.exitCode).toBe(1);
  expect(before.stdout).toMatch(
    /ok +runtime\nok +servers\nok +indexes\nFAULT +stored files: .*teff=30000.*\n +"stargrid doctor --mend"/,
  );

  const mending = await rig.cli(["doctor", "--mend", "--json"]);
  expect(JSON.parse(mending.stdout)).toMatchObject({
    faults: 0,
    findings: expect.arrayContaining([expect.objectContaining({ level: "mended" })]),
  });
  rig.startWorker();
  rig.startSniffers();
  for (const grid of ["g", "h"]) expect(await rig.done(grid)).toMatchObject(WHOLE);
  await rig.expectSound();
});

test("a damaged program blocks its grid and charges no point, and the next submission restores it", async () => {
  const rig = await newRig({ env: { STARGRID_LEASE_S: "6" } });
  await rig.submit(GRID);
  await damage(rig.store, rig.store.recipes, {}, "tlusty/tlusty.exe");
  rig.startWorker();
  rig.startSniffers();
  await until(async () => /tlusty.exe .* does not match its hash/.test((await rig.status("g")).blocked));
  await rig.submit(GRID);
  expect(await rig.done("g")).toMatchObject(WHOLE);
  expect(await rig.store.points.countDocuments({ _ch001_attempts: { $exists: true } })).toBe(0);
  await rig.expectSound();
});

test("the doctor reports a claim that no patrol has taken back, and what a dead worker left", async () => {
  const rig = await computed();
  const claim = { token: "t", node: "gone", lease_ms: 1000, at: new Date(0) };
  await rig.store.points.updateOne(AT, { $set: { _ch001: 1, _ch001_claim: claim } });
  const dead = execa("true");
  await dead;
  await mkdir(join(rig.store.settings.scratch, `stargrid-12345678-${hostname()}-${dead.pid}-abcdef`));
  const { stdout } = await rig.cli(["doctor", "--quick"]);
  expect(stdout).toMatch(/FAULT +claims: .*worker that has gone: 1[\s\S]*FAULT +leftovers: .*scratch folder/);
  expect((await rig.cli(["doctor", "--mend"])).exitCode).toBe(0);
});

test("the doctor names a program that cannot start, and a server that does not answer", async () => {
  const rig = await newRig({ ownServers: true, env: { STARGRID_DEADLINE_S: "5" } });
  await rm(join(rig.standIn.dir, "tlusty/tlusty.exe"));
  await writeFile(join(rig.standIn.dir, "tlusty/tlusty.exe"), "\x7fELF\0\0\0\0");
  await rig.pair.kill("redis");
  const { exitCode, stdout } = await rig.cli(["doctor"]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/FAULT +runtime: .*cannot run on this machine[\s\S]*FAULT +servers: Redis/);
  await rig.pair.kill("mongo");
  expect((await rig.cli(["doctor"])).stdout).toMatch(/FAULT +servers: Cannot connect to MongoDB/);
});
