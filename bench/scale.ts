// Slot use and database load with many workers, some behind a partition. See docs/deployment.md.
//   npm run build && npx tsx bench/scale.ts [--workers 64] [--slots 1] [--seconds 120]
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa, type ResultPromise } from "execa";
import { stringify } from "yaml";
import { gridStatus } from "../grids/status/status.js";
import { localInputs } from "../grids/submit/check.js";
import { prepareSubmission, submitGrid } from "../grids/submit/submit.js";
import type { Store } from "../shared/db/store.js";
import { newPassword } from "../shared/runtime/local-servers/state.js";
import { makeStandIn, type Rule } from "../test/support/stand-in.js";
import { openRig, peakMemoryMbOf, type Rig, STARGRID, until } from "./rig.js";
import { programMeter, readLoad } from "./scale/meters.js";
import { newSite } from "./scale/site.js";

const number = (preset: number) => ({ type: "string", default: String(preset) }) as const;
const { values } = parseArgs({
  options: { workers: number(64), slots: number(1), seconds: number(120), inside: { type: "boolean" } },
});
const [workers, slots, seconds] = [Number(values.workers), Number(values.slots), Number(values.seconds)];

const PORT = 8080;
const SITES = 4;
const TAKEN_BACK = /leases taken back (\d+)/;
/** From a small hydrogen and helium model to one with C, N and O. Longer ones only load the database less. */
const MODEL_S = [10, 13, 18, 30, 55, 90, 150];
const TEFFS = Array.from({ length: 80 }, (_, i) => 25000 + 250 * i);
const LOGGS = Array.from({ length: 25 }, (_, i) => (100 + i) / 20);
/** The times are dealt over both axes, so that any part of the grid has its share of each. */
const dealt = (axis: number[], hand: number) => axis.filter((_, i) => i % MODEL_S.length === hand);
const RULES: Rule[] = [
  { step: "lte", sleepS: 0.3 },
  { step: "nc", sleepS: 0.4 },
  ...MODEL_S.flatMap((_, i) =>
    MODEL_S.map((_, j) => ({
      step: "nl" as const,
      teff: dealt(TEFFS, i),
      logg: dealt(LOGGS, j),
      sleepS: MODEL_S[(i + j + 3) % MODEL_S.length],
    })),
  ),
  { program: "synspec", sleepS: 1.2 },
];
const GRID = stringify({
  name: "scale",
  axes: { teff: TEFFS, logg: LOGGS, loghe: { from: -4, to: -1, step: 0.25 } },
  spectrum: { range: [3800, 6800] },
});

if (values.inside) {
  await execa`ip link set lo up`;
  const rig = await openRig();
  await rig
    .withProject((store, env) => bench(rig, store, { ...env, STARGRID_SCRATCH: rig.home }))
    .finally(rig.close);
} else {
  // All of it runs in a network of its own, so the machine's is not touched and cannot reach the server.
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1), "--inside"];
  await execa("unshare", ["--net", ...asRoot, ...self], { stdio: "inherit" });
}

async function bench(rig: Rig, store: Store, projectEnv: NodeJS.ProcessEnv): Promise<void> {
  const standIn = await makeStandIn(join(rig.home, "tlusty"), { rules: RULES });
  const sites = await Promise.all(Array.from({ length: SITES }, (_, i) => newSite(i)));
  const tokens = { STARGRID_TOKEN: newPassword(), STARGRID_WORKER_TOKEN: newPassword() };
  const children: ResultPromise[] = [];
  const start = (args: string[], before: string[] = []) => {
    const STARGRID_HOME = mkdtempSync(join(rig.home, "node-"));
    const env = {
      ...projectEnv,
      ...tokens,
      STARGRID_HOME,

      STARGRID_LOG: "error",
    };
    const [program, ...rest] = [...before, process.execPath, STARGRID, ...args];
    children.push(
      execa(program!, rest, { env, stderr: "inherit", reject: false, forceKillAfterDelay: 60_000 }),
    );
    return children.at(-1)!.pid!;
  };
  try {
    const pids = {
      MongoDB: rig.serverPids[0]!,
      Redis: rig.serverPids[1]!,
      server: start(["serve", "--host", "0.0.0.0", "--port", `${PORT}`]),
      sniffers: start(["sniff", "grid", "model", "spectrum", "patrol"]),
    };
    // Every fourth worker is at a site and goes through the server. The others use the stores directly.
    const places = Array.from({ length: workers }, (_, i) => (i % 4 ? undefined : sites[(i / 4) % SITES]));
    for (const [i, site] of places.entries()) {
      const through = site ? ["--server", `http://${site.gateway}:${PORT}`] : [];
      start(["work", "--slots", `${slots}`, ...through], site?.enter);
      await until(async () => (await store.nodes.countDocuments()) > i - 2, 100);
    }
    const inputs = localInputs(join(rig.home, "scale.yaml"), standIn.dir);
    await submitGrid(store, await prepareSubmission(GRID, "scale.yaml", inputs, standIn.dir));

    const lost = sites.slice(0, SITES / 2);
    const lostSlots = slots * places.filter((site) => site && lost.includes(site)).length;
    const running = programMeter(standIn);
    const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
    const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
    const phase = async (name: string, lengthS: number) => {
      const before = await readLoad(store, pids);
      const programs = await running(lengthS);
      const after = await readLoad(store, pids);
      const rate = (key: string) => (after[key]! - before[key]!) / (after.seconds! - before.seconds!);
      const [all, cutOff] = [
        sum([...programs.values()]),
        sum(lost.map((s) => programs.get(s.network!) ?? 0)),
      ];
      console.log(
        `${name}, ${lengthS} s: slot use ${percent(all / (workers * slots))}`,
        `(${percent(cutOff / lostSlots)} at the sites that are cut, ${percent((all - cutOff) / (workers * slots - lostSlots))} elsewhere)`,
        `\n  each second: ${rate("points").toFixed(2)} points, ${rate("operations").toFixed(0)} MongoDB operations,`,
        `${rate("syncs").toFixed(1)} journal syncs, ${(rate("bytes") / 1e6).toFixed(2)} MB`,
        `\n  of a core: ${Object.keys(pids)
          .map((role) => `${role} ${percent(rate(role))}`)
          .join(", ")}`,
      );
    };
    console.log(`${workers} workers with ${slots} slots each; the partition cuts off ${lostSlots} slots.`);
    await phase("Start", seconds / 2);
    await phase("Steady", seconds);
    await Promise.all(lost.map((site) => site.cut()));
    await phase("Partition", seconds);
    await Promise.all(lost.map((site) => site.mend()));
    await phase("Mended", seconds / 2);

    const { models, spectra, failed } = await gridStatus(store, "scale");
    const passes = await store.snifferLog.find({ msg: TAKEN_BACK }).toArray();
    const takenBack = sum(passes.map(({ msg }) => Number(TAKEN_BACK.exec(msg)![1])));
    console.log(
      `${models} models, ${spectra} spectra, ${failed} failed; ${takenBack} leases were taken back.`,
    );
    console.log(`Workers still running: ${children.slice(2).filter((c) => c.exitCode === null).length}.`);
    console.log(`MongoDB's peak memory: ${peakMemoryMbOf(pids.MongoDB).toFixed(0)} MB.`);
  } finally {
    // Workers first, since they need the server to hand their work back.
    for (const group of [children.slice(2), children.slice(0, 2)]) {
      for (const child of group) child.kill();
      await Promise.all(group);
    }
    for (const site of sites) site.close();
  }
  const doctor = await execa(process.execPath, [STARGRID, "doctor"], { env: projectEnv, reject: false });
  console.log(`stargrid doctor:\n${doctor.stdout}`);
}
