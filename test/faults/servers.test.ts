import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Redis } from "ioredis";
import { filesIn, gridOf, newRig, TRANSPORTS, until } from "./rig.js";

const GRID = gridOf("g", [30000, 31000, 32000], [5.2, 5.4]);
const WHOLE = { models: 6, spectra: 6, failed: 0 };

/** Spectra wait at the gate in the one worker's slots, and more work is queued behind them. */
async function inMidRun(transport) {
  const rules = [{ program: "synspec", gate: true }];
  const rig = await newRig({ transport, rules, ownServers: true, env: { STARGRID_DEADLINE_S: "5" } });
  rig.startSniffers();
  await rig.submit(GRID);
  rig.workerProcess();
  await rig.running(2, "synspec");
  await until(async () => (await rig.status("g")).queued > 0);
  return rig;
}

async function expectEnd(rig) {
  await until(() =>
    rig.status("g").then(
      ({ state }) => state === "done",
      () => false,
    ),
  );
  expect(await rig.status("g")).toMatchObject(WHOLE);
  await rig.expectSound();
}

test("results are recorded while Redis is dead, and it comes back empty", async () => {
  const rig = await inMidRun("direct");
  await rig.pair.kill("redis");
  await rig.standIn.openGate();
  await until(async () => (await rig.store.spectra.countDocuments()) === 2);
  await rig.pair.restart();
  await expectEnd(rig);
});

test("a Redis that is emptied under running workers is filled again", async () => {
  const rig = await inMidRun("http");
  const redis = new Redis(rig.pair.redisUrl);
  await redis.flushall();
  redis.disconnect();
  await rig.standIn.openGate();
  await expectEnd(rig);
});

for (const transport of TRANSPORTS)
  test(`a ${transport} worker's results outlast a MongoDB that is killed, and then one that is frozen`, async () => {
    const rig = await inMidRun(transport);
    const waiting = () => filesIn(join(rig.store.settings.home, "outbox")).length;
    await rig.pair.kill("mongo");
    await rig.standIn.openGate();
    await until(() => waiting() === 2);
    await rig.standIn.closeGate();
    await rig.pair.restart();
    await rig.running(4, "synspec");
    await until(() => waiting() === 0);
    // A client that has not seen the server come back would report its death again, and not the freeze.
    await until(() => rig.status("g").catch(() => false));

    rig.pair.freeze("mongo");
    await rig.standIn.openGate();
    await until(() => waiting() === 2);
    await expect(rig.status("g")).rejects.toThrow(/timed out|timeout|cleared|interrupted/i);
    rig.pair.thaw("mongo");
    await expectEnd(rig);
  });

test("run ends on Ctrl-C though both servers are frozen, and the next run finishes", async () => {
  const rig = await newRig({ rules: [{ gate: true }], ownServers: true, env: { STARGRID_DEADLINE_S: "5" } });
  const file = await rig.writeGrid(GRID);
  const run = rig.cli(["run", file]);
  await rig.running(1);
  for (const server of ["mongo", "redis"]) rig.pair.freeze(server);
  run.kill("SIGINT");
  const { exitCode, stderr } = await run;
  expect(exitCode).toBeGreaterThan(0);
  expect(stderr).not.toMatch(/\n\s+at /);
  for (const server of ["mongo", "redis"]) rig.pair.thaw(server);
  await rig.standIn.openGate();
  expect((await rig.cli(["run", file], { STARGRID_DEADLINE_S: "30" })).exitCode).toBe(0);
  rig.startSniffers();
  await expectEnd(rig);
});
