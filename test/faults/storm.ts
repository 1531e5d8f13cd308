import { setTimeout } from "node:timers/promises";
import { expect } from "@jest/globals";
import { ObjectId } from "mongodb";
import { resumeGrid, retryGrid } from "../../grids/control/control.js";
import { checkHashes } from "../../grids/doctor/files.js";
import { failedPoints } from "../../grids/status/failures.js";
import { InputError, isConnectionError, OperationalError } from "../../shared/runtime/errors.js";
import { retryOnOutage } from "../../shared/runtime/retry-on-outage.js";
import { faultsOf } from "./fault-menu.js";
import { newFleet } from "./fleet.js";
import { newRig, until } from "./rig.js";

const FAULTS_IN_A_ROUND = 50;
const GRIDS = ["a", "b"];
const SETTLE_MS = 300_000;

/** Lehmer's generator: the seed fixes the order of the faults, though not what each one hits. */
function randomOf(seed) {
  let state = seed;
  const below = (count) => {
    state = (state * 48271) % 2147483647;
    return state % count;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/**
 * Strikes a working pipeline with faults that overlap. After each round it lets the pipeline settle, and requires
 * the invariants and the very results that the grids ask for. Returns how many faults of each kind there were.
 */
export async function storm(seed, total, onSound = (_faults) => {}) {
  const env = { STARGRID_LEASE_S: "2", STARGRID_DEADLINE_S: "3", STARGRID_SILENCE_S: "3" };
  const rig = await newRig({ ownServers: true, env });
  const fleet = await newFleet(rig);
  const random = randomOf(seed);
  const grids = wantedGrids(rig, random);
  const faults = faultsOf(rig, fleet, grids, random);
  const names = Object.entries(faults).flatMap(([name, { weight = 1 }]) => Array(weight).fill(name));
  const tally = {};
  const count = (name) => {
    tally[name] = (tally[name] ?? 0) + 1;
  };
  // An order to strike at a step counts only once it has been carried out.
  fleet.onStrike((role, act) => count(`${act} ${role} at a step`));
  const sum = () => Object.values(tally).reduce((a, b) => a + b, 0);

  while (sum() < total) {
    const busy = new Map();
    const errors = [];
    const begin = (name, act) => {
      const ending = act().catch((error) => isExpected(error) || errors.push(error));
      busy.set(
        name,
        ending.finally(() => busy.delete(name)),
      );
    };
    for (const end = Math.min(total, sum() + FAULTS_IN_A_ROUND); sum() < end; ) {
      if (!busy.has("work")) begin("work", grids.keepBusy);
      const name = random.pick(names);
      const { act, needs = name, counts = true } = faults[name];
      if (!busy.has(needs)) {
        begin(needs, act);
        if (counts) count(name);
      }
      await Promise.all([setTimeout(100 + random.below(200)), fleet.untilMostRun()]);
    }
    await Promise.all(busy.values());
    expect(errors).toEqual([]);
    await rig.standIn.steer([]);
    fleet.calm();
    await grids.settle();
    await rig.expectSound();
    expect(fleet.crashes).toEqual([]);
    onSound(sum());
    if (sum() < total) {
      await damageAndMend(rig, random);
      count("damage a stored file");
    }
  }
  return tally;
}

/** A command may meet an outage, or a grid that another has just stopped or deleted. */
const isExpected = (error) =>
  isConnectionError(error) || error instanceof InputError || error instanceof OperationalError;

const patiently = (request) => retryOnOutage(request, new AbortController().signal, 500);

/** Two grids that move along one axis, and so share some points with each other and with their own past. */
function wantedGrids(rig, random) {
  const wanted = {};
  let front = 0;
  const move = (name) => {
    front += 2;
    const first = front - random.below(5);
    const teff = [0, 1, 2].map((i) => 30000 + 10 * (first + i));
    const range = random.pick([4000, 4000, 4000, 5000]);
    wanted[name] = { name, axes: { teff, logg: [5.2, 5.4] }, spectrum: { range: [range, range + 10] } };
    return rig.submit(wanted[name]);
  };
  const again = (name) => (wanted[name] ? rig.submit(wanted[name]) : move(name));

  const finish = (name) =>
    until(async () => {
      const now = await patiently(() => rig.status(name));
      // The faults may have crashed the expansion itself four times.
      if (now.state === "failed") await retryGrid(rig.store, name);
      return now.state === "done" && now;
    }, SETTLE_MS);

  return {
    names: GRIDS,
    move,
    again,
    async keepBusy() {
      const name = random.pick(GRIDS);
      if (!(await rig.store.points.findOne({ grid: name, _is_enable: 1, _ch001: { $lt: 2 } })))
        await move(name);
      await setTimeout(500);
    },
    async settle() {
      for (const name of GRIDS) {
        await patiently(() => again(name));
        await patiently(() => resumeGrid(rig.store, name));
      }
      for (const name of GRIDS) {
        let status = await finish(name);
        expect(status.finished).toBe(6);
        for (let tries = 0; status.failed > 0 && tries < 3; tries++) {
          for (const { reason } of await failedPoints(rig.store, name, 6))
            expect(reason).toMatch(/Given up after 4 crashes.*(died|killed|signal)|hung|progress/i);
          await retryGrid(rig.store, name);
          status = await finish(name);
        }
        expect(status).toMatchObject({ points: 6, models: 6, spectra: 6, failed: 0 });
        const current = { grid: name, _is_enable: 1 };
        expect(await rig.store.spectra.distinct("params.teff", current)).toEqual(wanted[name].axes.teff);
        expect(await rig.store.spectra.distinct("range", current)).toEqual(wanted[name].spectrum.range);
      }
    },
  };
}

/** The next round's faults then race with the computing that this sets off. */
async function damageAndMend({ store }, random) {
  const results = await random.pick([store.models, store.spectra]).find({ _is_enable: 1 }).toArray();
  const { id } = random.pick(random.pick(results).files);
  await store.db.collection("fs.chunks").deleteOne({ files_id: new ObjectId(id) });
  const findings = await checkHashes(store, false);
  expect(findings).toHaveLength(1);
  await findings[0].mend();
}
