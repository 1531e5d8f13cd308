import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Redis } from "ioredis";
import { pauseGrid, resumeGrid, stopGrid } from "../../grids/control/control.js";
import { deleteGrid } from "../../grids/control/delete.js";
import { until } from "./rig.js";

/** Two faults that need the same thing do not overlap. */
export function faultsOf(rig, fleet, grids, random) {
  const { store, pair, standIn } = rig;
  const { leaseMs } = store.settings;
  /** As often within a lease as beyond it. */
  const spell = () => setTimeout(200 + random.below(2 * leaseMs));
  const during = (harm, heal) => async () => {
    await harm();
    await spell();
    await heal();
  };
  const atAStep = (act, weight) => ({
    weight,
    counts: false,
    act: async () => fleet.order(random.pick(fleet.roles), { act, after: 1 + random.below(12) }, spell),
  });
  const program = (act) => ({
    needs: "programs",
    async act() {
      const before = (await standIn.runs()).length;
      await standIn.steer([{ program: random.pick(["tlusty", "synspec"]), act, times: 1 }]);
      await until(async () => (await standIn.runs()).length > before + 4, 2 * leaseMs).catch(() => {});
    },
  });
  const control = (first, second) => ({
    weight: 2,
    async act() {
      const name = random.pick(grids.names);
      await first(store, name);
      await setTimeout(random.below(400));
      await second(name);
    },
  });
  const worker = () => random.pick(fleet.workers);
  const onDisk = (order, undo) => async () => {
    const role = worker();
    await during(
      () => fleet.order(role, order),
      () => fleet.order(role, undo),
    )();
  };
  const kill = (name) => async () => {
    await pair.kill(name);
    await setTimeout(random.below(leaseMs));
    await pair.restart();
  };
  return {
    kill: atAStep("kill", 8),
    freeze: atAStep("freeze", 8),
    lose: atAStep("lose", 14),
    "freeze MongoDB": {
      needs: "servers",
      act: during(
        () => pair.freeze("mongo"),
        () => pair.thaw("mongo"),
      ),
    },
    "freeze Redis": {
      needs: "servers",
      act: during(
        () => pair.freeze("redis"),
        () => pair.thaw("redis"),
      ),
    },
    "kill MongoDB": { needs: "servers", act: kill("mongo") },
    "kill Redis": { needs: "servers", act: kill("redis") },
    "empty Redis": {
      needs: "servers",
      weight: 2,
      async act() {
        const redis = new Redis(pair.redisUrl);
        await redis.flushall().finally(() => redis.disconnect());
      },
    },
    "silence a connection": { act: during(fleet.link.silence, fleet.link.restore) },
    "fill a disk": { act: onDisk({ diskFull: true }, { diskFull: false }) },
    "skew a clock": {
      act: async () => fleet.order(random.pick(fleet.roles), { skewMs: (random.below(49) - 24) * 3_600_000 }),
    },
    "signal a worker": { act: async () => fleet.signal(worker(), random.pick(["SIGTERM", "SIGUSR2"])) },
    "hang a program": program("hang"),
    "kill a program": program("kill-self"),
    "damage the cache": {
      async act() {
        // Only atomic data, which the stand-ins never read: a real program in mid-run has no defence either.
        const { files } = (await store.runtimes.findOne()) ?? { files: [] };
        const { sha256 } = random.pick(files.filter(({ name }) => name.startsWith("data/"))) ?? {};
        const path = join(store.settings.home, "cache", `${sha256}`);
        await rm(path, { force: true });
        await writeFile(path, "damaged", { mode: 0o500 }).catch(() => {});
      },
    },
    "pause and resume": control(pauseGrid, (name) => resumeGrid(store, name)),
    "stop and submit": control(stopGrid, grids.again),
    "delete and submit": control(deleteGrid, (name) => random.pick([grids.again, grids.move])(name)),
    "change a grid": { weight: 2, act: () => grids.move(random.pick(grids.names)) },
  };
}
