import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { filesIn, gridOf, newRig, TRANSPORTS, until } from "./rig.js";

const OUTAGE_MS = 180_000;
const DEFAULTS = { STARGRID_LEASE_S: "", STARGRID_DEADLINE_S: "", STARGRID_SILENCE_S: "" };

/** A spectrum ends as the servers go, and a model runs on through the outage. */
async function outlast(transport, how) {
  const rules = [{ program: "synspec", gate: true }];
  const rig = await newRig({ transport, rules, ownServers: true, env: DEFAULTS });
  rig.startSniffers();
  await rig.submit(gridOf("waits", 30000));
  rig.workerProcess();
  await rig.running(1, "synspec");
  await rig.standIn.steer([{ step: "nl", sleepS: 240, times: 1 }]);
  await rig.submit(gridOf("runs", 31000));
  const long = await until(async () =>
    (await rig.standIn.runs()).find((run) => run.teff === 31000 && run.step === "nl"),
  );

  for (const server of ["mongo", "redis"]) await rig.pair[how](server);
  await rig.standIn.openGate();
  await setTimeout(OUTAGE_MS);
  expect(filesIn(join(rig.store.settings.home, "outbox"))).toHaveLength(1);
  if (how === "kill") await rig.pair.restart();
  else for (const server of ["mongo", "redis"]) rig.pair.thaw(server);

  const ended = () =>
    rig.status("runs").then(
      ({ state }) => state === "done",
      () => false,
    );
  await until(ended, 240_000);
  for (const grid of ["waits", "runs"]) expect(await rig.done(grid)).toMatchObject({ spectra: 1, failed: 0 });
  expect(await rig.standIn.runs("synspec")).toHaveLength(2);
  expect((await rig.standIn.runs("tlusty")).findLast(({ step }) => step === "nl")).toEqual(long);
  for (const source of [rig.store.points, rig.store.models])
    expect(await source.countDocuments({ _ch001_attempts: { $exists: true } })).toBe(0);
  await rig.expectSound();
}

test("with default settings, three minutes without the servers cost no result and count as no crash", async () => {
  const cases = TRANSPORTS.flatMap((transport) => ["kill", "freeze"].map((how) => outlast(transport, how)));
  await Promise.all(cases);
}, 900_000);
