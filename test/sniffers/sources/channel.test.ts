import { expect, test } from "@jest/globals";
import { deleteGrid } from "../../../grids/control/delete.js";
import { newProject } from "../../support/project.js";
import { feedingProject, GRID } from "./feeding.js";

const record = (n, rest = {}) => ({ rec_id: n, _is_enable: 1, ok: true, teff: 30000 + n, logg: 5, ...rest });

async function withRecords(records) {
  const project = await feedingProject(({ store }) => ({
    source: "channel",
    database: store.db.databaseName,
    collection: "step1_mongo_out",
    channel: "_ch001",
    filter: { ok: true },
    batch_size: 2,
  }));
  const source = project.store.db.collection("step1_mongo_out");
  await source.insertMany(records);
  const states = () =>
    source
      .find()
      .sort({ rec_id: 1 })
      .map((each) => [each._ch001, each._ch001_cnt])
      .toArray();
  return { ...project, source, states };
}

test("ready, enabled records that pass the filter are taken and acknowledged, and again by a new grid", async () => {
  const { pass, states, teffs, store, submit } = await withRecords([
    record(1, { _ch001: 0, _ch001_cnt: 0 }),
    record(2),
    record(3, { logg: 55 }),
    record(4, { _is_enable: 0, _ch001: 0, _ch001_cnt: 0 }),
    record(5, { ok: false, _ch001: 0, _ch001_cnt: 0 }),
    record(6, { _ch001: 1, _ch001_cnt: 1 }),
    record(7, { _ch001: 2, _ch001_cnt: 2 }),
  ]);
  await expect(pass()).rejects.toThrow("step1_mongo_out, rec_id 3: 55 is outside");
  expect((await pass({ timeout_s: 5 })).msg).toBe("added 0");
  expect(await states()).toEqual([
    [2, 2],
    [2, 2],
    [3, 2],
    [0, 0],
    [0, 0],
    [1, 1],
    [2, 2],
  ]);
  await deleteGrid(store, "g");
  await submit(GRID);
  await expect(pass()).rejects.toThrow("rec_id 3");
  expect(await teffs()).toEqual([30001, 30002]);
});

test("records with an unread number stay ready until fields says what it is", async () => {
  const { pass, states, teffs } = await withRecords([record(1, { lognHe: -2 })]);
  await expect(pass()).rejects.toThrow('"lognHe" are not read');
  expect(await states()).toEqual([[0, 1]]);
  await pass({ fields: { loghe: false } });
  expect(await teffs()).toEqual([30001]);
});

test("the patrol frees a dead claim, fails one at the retry limit, and spares a fresh one", async () => {
  const claimed = (at, attempts) => ({
    _ch001: 1,
    _ch001_cnt: 1,
    _ch001_claim: { token: "t", at },
    _ch001_attempts: attempts,
  });
  const { pass, states, teffs } = await withRecords([
    record(1, claimed(new Date(0), 2)),
    record(2, claimed(new Date(0), 3)),
    record(3, claimed(new Date(), 0)),
  ]);
  await expect(pass()).rejects.toThrow("rec_id 2: given up after 4 attempts");
  expect(await states()).toEqual([
    [2, 3],
    [3, 2],
    [1, 1],
  ]);
  expect(await teffs()).toEqual([30001]);
});

test("one project feeds another on a free channel, and never on its next stage's", async () => {
  const upstream = await newProject();
  const grid = { name: "up", axes: { teff: [30000, 31000], logg: 5.5 } };
  await upstream.compute(grid);
  const withSpectra = { ...grid, spectrum: { range: [4000, 4100] } };
  const { pass, teffs, cli, config, store } = await feedingProject(() => ({
    source: "channel",
    url_env: "STARGRID_MONGO_URL",
    database: upstream.store.db.databaseName,
    collection: "model_out",
    channel: "_ch002",
  }));
  const ended = await cli(["sniff", "in", "--once", "--config", config]);
  expect(ended).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
  await expect(pass({ channel: "_ch001" })).rejects.toThrow("next stage uses _ch001");
  expect(await teffs()).toEqual([30000, 31000]);
  expect(await store.snifferLog.findOne({ sniffer: "in" })).toMatchObject({ msg: "read 2; added 2" });
  expect(await upstream.store.snifferLog.findOne({ sniffer: "in" })).toBeNull();
  expect(await upstream.compute(withSpectra)).toMatchObject({ spectra: 2 });
});

test("a refused password appears in no message and no log", async () => {
  const { cli, config, env, store } = await feedingProject(() => ({
    source: "channel",
    url_env: "SOURCE_URL",
    database: "d",
    collection: "c",
    channel: "_ch002",
  }));
  const SOURCE_URL = env.STARGRID_MONGO_URL.replace(/\/\/([^@]*@)?/, "//nobody:hunter2@");
  const { exitCode, stderr } = await cli(["sniff", "in", "--once", "--config", config], { SOURCE_URL });
  expect(exitCode).toBe(1);
  expect(stderr).toContain("SOURCE_URL");
  expect(stderr + JSON.stringify(await store.snifferLog.find().toArray())).not.toContain("hunter2");
});
