import { chmod, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { MAX_CRASHES } from "../../shared/queue/channel.js";
import { silenceable } from "./proxy.js";
import { filesIn, gridOf, isAlive, newRig, TRANSPORTS, until } from "./rig.js";

const DAY_MS = 86_400_000;
const ONE = gridOf("g", 30000);
const WHOLE = { models: 1, spectra: 1, failed: 0 };
/** For tests which count attempts: no slow machine lets this lease run out. */
const LONG_LEASE = { STARGRID_LEASE_S: "6" };

const point = ({ store }, filter = {}) => store.points.findOne(filter);
const outbox = ({ store }) => filesIn(join(store.settings.home, "outbox"));
const charged = ({ store }) => store.points.countDocuments({ _ch001_attempts: { $exists: true } });

for (const transport of TRANSPORTS) {
  async function begin(options = {}, grid = ONE) {
    const rig = await newRig({ transport, ...options });
    rig.startSniffers();
    await rig.submit(grid);
    return rig;
  }

  test(`a ${transport} worker that wakes with a result after another has taken its record publishes nothing`, async () => {
    const rig = await begin();
    const sleeper = rig.workerProcess({ order: { act: "freeze", at: "outbox" } });
    await sleeper.untilStruck();
    const { _id: first } = await rig.store.nodes.findOne();
    await rig.standIn.steer([{ gate: true }]);
    rig.startWorker();
    const second = await until(async () => {
      const node = (await point(rig))._ch001_claim?.node;
      return node !== first && node;
    });
    sleeper.kill("SIGCONT");
    await until(() => outbox(rig).length === 0);
    expect(await rig.store.models.countDocuments()).toBe(0);
    sleeper.kill("SIGTERM");
    await sleeper;
    await rig.standIn.openGate();
    expect(await rig.done("g")).toMatchObject(WHOLE);
    expect((await rig.store.models.findOne()).node).toBe(second);
    await rig.expectSound();
  });

  test(`a ${transport} worker that wakes with a result which nobody has taken delivers it late`, async () => {
    const rig = await begin();
    const sleeper = rig.workerProcess({ order: { act: "freeze", at: "outbox" } });
    await sleeper.untilStruck();
    await until(async () => (await point(rig))._ch001_attempts > 0);
    const runs = await rig.standIn.runs("tlusty");
    sleeper.kill("SIGCONT");
    expect(await rig.done("g")).toMatchObject(WHOLE);
    expect(await rig.standIn.runs("tlusty")).toEqual(runs);
    await rig.expectSound();
  });

  test(`a ${transport} worker that wakes past its lease ends its program`, async () => {
    const rig = await begin({ rules: [{ act: "hang", times: 1 }] });
    const sleeper = rig.workerProcess({ order: { act: "freeze", at: "program" } });
    await sleeper.untilStruck();
    await rig.running(1);
    rig.startWorker();
    expect(await rig.done("g")).toMatchObject(WHOLE);
    const [{ pid }] = await rig.standIn.runs();
    expect(isAlive(pid)).toBe(true);
    sleeper.kill("SIGCONT");
    await until(() => !isAlive(pid));
    await rig.expectSound();
  });

  test(`a ${transport} worker keeps a result while its connection is silent, and computes nothing twice`, async () => {
    const rig = await begin({ rules: [{ program: "synspec", gate: true }] });
    const link = await silenceable(rig.workerUrl);
    rig.workerProcess({ url: link.url, env: { STARGRID_DEADLINE_S: "5" } });
    await rig.running(1, "synspec");
    link.silence();
    await rig.standIn.openGate();
    await until(async () => outbox(rig).length === 1 && (await rig.store.requests.findOne())._ch001_attempts);
    link.restore();
    expect(await rig.done("g")).toMatchObject(WHOLE);
    expect(await rig.standIn.runs("synspec")).toHaveLength(1);
    await rig.expectSound();
  });

  test(`a ${transport} worker told to stop while its connection is silent ends, and the next delivers its result`, async () => {
    const rig = await begin({ rules: [{ program: "synspec", gate: true }] });
    const link = await silenceable(rig.workerUrl);
    const options = { url: link.url, env: { STARGRID_DEADLINE_S: "5" } };
    const worker = rig.workerProcess(options);
    await rig.running(1, "synspec");
    link.silence();
    await rig.standIn.openGate();
    await until(() => outbox(rig).length === 1);
    worker.kill("SIGTERM");
    expect((await worker).exitCode).toBe(0);
    link.restore();
    rig.workerProcess(options);
    expect(await rig.done("g")).toMatchObject(WHOLE);
    expect(await rig.standIn.runs("synspec")).toHaveLength(1);
    await rig.expectSound();
  });

  test(`a ${transport} worker with a full disk leaves service, charges no point, and comes back`, async () => {
    const rig = await begin({ rules: [{ act: "disk-full" }], env: LONG_LEASE });
    rig.startWorker();
    expect(await until(async () => /No node fits.*/.exec((await rig.status("g")).blocked)?.[0])).toMatch(
      /became full/,
    );
    await rig.standIn.steer([]);
    expect(await rig.done("g")).toMatchObject(WHOLE);
    expect(await charged(rig)).toBe(0);
    await rig.expectSound();
  });

  test(`a ${transport} worker ends a hung program, and explains the point's failure`, async () => {
    const rig = await begin({
      rules: [{ program: "synspec", act: "hang" }],
      env: { STARGRID_SILENCE_S: "2" },
    });
    rig.startWorker();
    expect(await rig.done("g")).toMatchObject({ models: 1, spectra: 0, failed: 1 });
    expect((await rig.store.models.findOne())._ch001_failure.reason).toMatch(/hung|progress|silen/i);
    await rig.expectSound();
  });

  test(`a ${transport} worker tries again when its programs are killed from outside`, async () => {
    const once = { act: "kill-self", times: 1 };
    const rig = await begin({ rules: [once, { ...once, program: "synspec" }] });
    rig.startWorker();
    expect(await rig.done("g")).toMatchObject(WHOLE);
    await rig.expectSound();
  });

  test(`a ${transport} worker replaces damaged files of its cache, and a scratch folder that was cleared`, async () => {
    const rig = await begin({ env: LONG_LEASE });
    const { home, scratch } = rig.store.settings;
    rig.startWorker();
    await rig.done("g");
    for (const [i, path] of filesIn(join(home, "cache")).entries()) {
      await chmod(path, 0o600);
      if (i % 2 === 0) await writeFile(path, "damaged");
    }
    for (const name of await readdir(scratch)) await rm(join(scratch, name), { recursive: true });
    await rig.submit(gridOf("h", 31000));
    expect(await rig.done("h")).toMatchObject(WHOLE);
    expect(await charged(rig)).toBe(0);
    await rig.expectSound();
  });

  test(`a ${transport} worker killed by one record again and again gives up that record, and none beside it`, async () => {
    const rules = [
      { teff: 30000, act: "kill-worker", sleepS: 0.3 },
      { teff: 31000, gate: true },
    ];
    const rig = await begin({ rules }, { name: "g", axes: { teff: [30000, 31000], logg: 5.2 } });
    const poison = { "params.teff": 30000 };
    const innocent = { "params.teff": 31000 };
    let deaths = 0;
    for (; deaths < MAX_CRASHES - 1; deaths++) await rig.workerProcess();
    // However the deaths fell, both now face their last attempt.
    await until(async () => (await rig.status("g")).running === 0);
    await rig.store.points.updateMany({ _ch001: { $lt: 2 } }, { $set: { _ch001_attempts: MAX_CRASHES - 1 } });
    await rig.standIn.steer([rules[0], { teff: 31000, sleepS: 0.5 }]);
    await rig.workerProcess();
    rig.workerProcess();
    expect(await rig.done("g")).toMatchObject({ models: 1, failed: 1 });
    expect((await point(rig, poison))._ch001_failure).toMatchObject({
      kind: "crashed",
      reason: expect.stringMatching(/4 crashes/),
    });
    expect((await point(rig, innocent))._ch001).toBe(2);
    await rig.expectSound();
  });

  test(`a ${transport} worker whose clock is wrong by a day, or jumps, keeps its lease`, async () => {
    const rig = await begin({ rules: [{ gate: true }], env: LONG_LEASE });
    const worker = rig.workerProcess({ order: { skewMs: -DAY_MS } });
    await rig.running(1);
    const renewal = async () => {
      const { at } = (await point(rig))._ch001_claim;
      const later = await until(async () => {
        const claim = (await point(rig))._ch001_claim;
        return claim.at - at > 1500 && claim.at;
      });
      expect(Math.abs(later - Date.now())).toBeLessThan(DAY_MS / 2);
    };
    await renewal();
    worker.order({ skewMs: DAY_MS });
    await renewal();
    await rig.standIn.openGate();
    expect(await rig.done("g")).toMatchObject(WHOLE);
    expect(await charged(rig)).toBe(0);
    expect(Math.abs((await rig.store.models.findOne()).finished_at - Date.now())).toBeLessThan(DAY_MS / 2);
    await rig.expectSound();
  });
}
