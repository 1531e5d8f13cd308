import { expect, test } from "@jest/globals";
import { pauseGrid, resumeGrid } from "../../grids/control/control.js";
import { checkClaims } from "../../grids/doctor/claims.js";
import { openStore } from "../../shared/db/store.js";
import { MAX_CRASHES } from "../../shared/queue/channel.js";
import { holding } from "../../shared/queue/queue.js";
import { releaseClaims } from "../../shared/queue/release.js";
import { forwardSniffer } from "../../sniffers/forward.js";
import { patrolSniffer } from "../../sniffers/patrol/patrol.js";
import { storeBroker } from "../../workers/store-broker.js";
import { EMPTY_MODEL } from "../support/outcomes.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

/** A project with expanded grids, whose model stage the test drives by hand. */
async function expanded(...grids) {
  const project = await newProject({ env: { STARGRID_LEASE_S: "1.2" } });
  const { store } = project;
  for (const { points, ...grid } of grids) {
    await project.submit({
      name: "g",
      axes: { teff: { from: 30000, to: 29999 + points, step: 1 }, logg: 5 },
      ...grid,
    });
  }
  await forwardSniffer(store, "grid", { daemon: false }).pass();
  const stop = project.startWorker({ stages: ["grid"] });
  await until(async () => (await store.grids.countDocuments({ _ch001: 2 })) === grids.length);
  await stop();
  const broker = storeBroker(store);
  return {
    ...project,
    broker,
    sniff: (options = {}) => forwardSniffer(store, "model", { daemon: false, ...options }).pass(),
    patrol: () => patrolSniffer(store).pass(),
    take: (count = 1, node = "n") =>
      broker.take({ _id: node, lease_ms: 1200 }, ["model"], count, AbortSignal.abort()),
    outcome: ({ record }, mark = "none") => ({
      recipe: record.next_recipe,
      node: "n",
      cpu_s: 1,
      files: [{ name: "model.7", id: "0".repeat(24), length: 1, sha256: "0".repeat(64) }],
      data: { ...EMPTY_MODEL, keywords: { mark } },
    }),
  };
}

test("overlapping sniffers queue each record once, and a missing channel counts as ready", async () => {
  const { store, sniff } = await expanded({ points: 300 });
  await store.points.updateMany(
    { "params.teff": { $lt: 30100 } },
    { $unset: { _ch001: "", _ch001_cnt: "" } },
  );
  await store.points.updateOne({ "params.teff": 30200 }, { $set: { _is_enable: 0 } });
  await Promise.all([sniff(), sniff(), sniff()]);
  expect(await store.streams.length("model")).toBe(299);
  expect(await store.points.countDocuments({ _ch001: 1, _ch001_cnt: 1 })).toBe(299);
});

test("a sniffer takes what fits under the batch size and the stream limit, from the highest priority", async () => {
  const { store, sniff } = await expanded({ points: 20 }, { name: "urgent", points: 8, priority: 1 });
  await sniff({ batchSize: 5, streamLimit: 12 });
  expect(await store.points.distinct("grid", { _ch001: 1 })).toEqual(["urgent"]);
  for (let pass = 0; pass < 3; pass++) await sniff({ batchSize: 5, streamLimit: 12 });
  expect(await store.streams.length("model")).toBe(12);
  expect(await store.points.countDocuments({ _ch001: 1, grid: "g" })).toBe(4);
});

test("a daemon keeps the stream twice the live slots deep", async () => {
  const { store, sniff, broker } = await expanded({ points: 50 });
  const report = {
    host: "h",
    pid: 1,
    stages: ["model"],
    lease_ms: 60_000,
    running: [],
    refused: [],
    out_of_service: null,
  };
  await broker.heartbeat({ ...report, _id: "live", slots: 7 }, []);
  await broker.heartbeat({ ...report, _id: "gone", slots: 9 }, []);
  await broker.leave("gone");
  await sniff({ daemon: true });
  expect(await store.streams.length("model")).toBe(14);
});

test("of two workers that ran one record, only the holder of the token is recorded", async () => {
  const { store, sniff, take, patrol, broker, outcome } = await expanded({ points: 1 });
  await sniff();
  const [frozen] = await take();
  await until(async () => (await patrol()) && store.points.findOne({ _ch001: 0, _ch001_attempts: 1 }));
  await sniff();
  const [second] = await take(1, "other");
  expect(await broker.commit(frozen.claim, outcome(frozen, "stale"))).toBe(false);
  expect(await broker.takeLate({ _id: "n", lease_ms: 1200 }, "model", frozen.claim.rec_id)).toBeUndefined();
  expect(await broker.commit(second.claim, outcome(second, "fresh"))).toBe(true);
  expect((await store.models.find().toArray()).map(({ keywords }) => keywords.mark)).toEqual(["fresh"]);
});

test("an entry that is in the stream twice starts once", async () => {
  const { store, sniff, take } = await expanded({ points: 1 });
  await sniff();
  const { _id, _ch001_claim } = await store.points.findOne();
  await store.streams.add("model", _ch001_claim.token, [_id]);
  expect([...(await take()), ...(await take())]).toHaveLength(1);
  await until(async () => (await store.streams.length("model")) === 0);
});

test("crashes fail a record at the limit, and free releases never do", async () => {
  const { store, sniff, take } = await expanded({ points: 1 });
  for (let round = 0; round < 2 * MAX_CRASHES; round++) {
    await sniff();
    const [{ claim }] = await take();
    await releaseClaims(store.queues.model, holding([claim]), round % 2 ? { crash: "$boom" } : {});
  }
  expect(await store.points.findOne()).toMatchObject({
    _ch001: 3,
    _ch001_cnt: 2 * MAX_CRASHES + 1,
    _ch001_failure: { kind: "crashed", reason: expect.stringContaining("$boom") },
  });
});

test("the patrol frees, at no cost, the claims whose entries are gone or were read and left", async () => {
  const { store, sniff, patrol } = await expanded({ points: 3 });
  await sniff();
  const [gone] = await store.streams.read("model", 2);
  await store.streams.remove("model", [gone.id]);
  await until(async () => (await patrol()) && (await store.points.countDocuments({ _ch001: 0 })) === 2);
  expect(await store.streams.length("model")).toBe(1);
  expect(await store.points.countDocuments({ _ch001_attempts: { $exists: true } })).toBe(0);
});

test("the patrol publishes an outcome that was committed and left", async () => {
  const { store, sniff, take, patrol, outcome } = await expanded({ points: 1 });
  await sniff();
  const [job] = await take();
  await store.points.updateOne(
    {},
    { $set: { "_ch001_claim.outcome": outcome(job, "kept"), "_ch001_claim.committed_at": new Date(0) } },
  );
  await patrol();
  expect(await store.models.findOne()).toMatchObject({
    keywords: { mark: "kept" },
    rec_id: job.claim.rec_id,
  });
  expect(await store.points.findOne()).toMatchObject({ _ch001: 2 });
});

test("a pause takes back queued work, and running work is still recorded", async () => {
  const { store, sniff, take, broker, outcome, status } = await expanded({ points: 5 });
  await sniff();
  const [job] = await take();
  await pauseGrid(store, "g");
  await sniff();
  await until(async () => (await store.streams.length("model")) === 0);
  await broker.commit(job.claim, outcome(job));
  expect(await status("g")).toMatchObject({ state: "paused", models: 1, queued: 0 });
  await resumeGrid(store, "g");
  await sniff();
  expect(await status("g")).toMatchObject({ queued: 4, blocked: expect.stringContaining("No worker") });
});

test("the sweep spares an upload while its claim lives, and a damaged file is never read as good", async () => {
  const { store, sniff, take, broker, patrol } = await expanded({ points: 1 });
  await sniff();
  const [{ claim }] = await take();
  const file = await broker.upload(claim, "x", Buffer.from("content"));
  await patrol();
  expect(String(await store.files.read(file))).toBe("content");
  await expect(store.files.read({ ...file, sha256: "0" })).rejects.toThrow(/does not match its hash/);
  await broker.release(claim, {});
  await patrol();
  await expect(store.files.read(file)).rejects.toThrow(/cannot be read/);
});

test("a database of a newer format is refused", async () => {
  const { store } = await newProject();
  await store.db.collection("meta").updateOne({}, { $inc: { format: 1 } });
  await expect(openStore(store.settings)).rejects.toThrow(/format 3.*Upgrade/);
});

test("a commit that cannot be written fails alone, and one that cannot be stored stops no patrol", async () => {
  const { store, sniff, take, broker, outcome, patrol } = await expanded({ points: 4 });
  await store.db.command({ collMod: "model_out", validator: { "keywords.mark": { $ne: "unstorable" } } });
  await sniff();
  const jobs = await take(4);
  const marks = ["good", "x".repeat(17 * 2 ** 20), "unstorable", "good"];
  const ends = await Promise.allSettled(
    jobs.map((job, i) => broker.commit(job.claim, outcome(job, marks[i]))),
  );
  expect(ends.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected", "fulfilled"]);
  expect(await store.models.countDocuments()).toBe(2);
  const noted = { "_ch001_claim.publish_error": /validation/ };
  await until(async () => (await patrol()) && store.points.findOne(noted));
  const finding = (await checkClaims(store)).find(({ problem }) => /cannot be stored/.test(problem));
  await finding.mend();
  expect(await store.points.findOne({ _id: jobs[2].claim.rec_id })).toMatchObject({
    _ch001: 0,
    _ch001_attempts: 1,
  });
});
