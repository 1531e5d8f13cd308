import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { stringify } from "yaml";
import { prepareSubmission, submitGrid } from "../grids/submit/submit.js";
import { openStore, type Store } from "../shared/db/store.js";
import { holdLocalServers } from "../shared/runtime/local-servers/hold.js";
import { readState, serversFolder } from "../shared/runtime/local-servers/state.js";
import { packagePath } from "../shared/runtime/package-root.js";
import { readSettings } from "../shared/runtime/settings.js";
import { forwardSniffer } from "../sniffers/forward.js";
import { storeBroker } from "../workers/store-broker.js";
import { runWorker } from "../workers/worker.js";

/** Local servers of the benchmark's own, with the product's default settings. */
export async function openRig() {
  const home = mkdtempSync(join(tmpdir(), "stargrid-bench-"));
  const servers = await holdLocalServers(home);
  const state = readState(serversFolder(home));
  return {
    home,
    serverPids: [state.mongo.process!.pid, state.redis.process!.pid],
    /** Gives `use` an empty project, and the environment in which a command sees it. */
    async withProject<T>(use: (store: Store, env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
      const env = {
        ...process.env,
        STARGRID_HOME: home,
        STARGRID_MONGO_URL: servers.mongoUrl,
        STARGRID_REDIS_URL: servers.redisUrl,
        STARGRID_PROJECT: `bench${randomBytes(4).toString("hex")}`,
      };
      const store = await openStore(readSettings(env));
      try {
        return await use(store, env);
      } finally {
        await store.db.dropDatabase();
        await store.close();
      }
    },
    async close() {
      await servers.release();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
export type Rig = Awaited<ReturnType<typeof openRig>>;

/** A grid of the built-in engine, so that no TLUSTY is needed. `points` is below 100, or a multiple of it. */
export function gridText(points: number, more: object = {}): string {
  const side = Math.min(points, 10);
  const axis = (from: number, step: number, size: number) => ({
    from,
    to: Number((from + step * (size - 1)).toFixed(6)),
    step,
  });
  const axes = {
    teff: axis(20000, 4, Math.max(1, points / 100)),
    logg: axis(5, 0.2, side),
    loghe: axis(-4, 0.4, Math.min(10, points / side)),
  };
  return stringify({ name: "bench", engine: "lte", axes, ...more });
}

export async function submitText(store: Store, text: string): Promise<void> {
  await submitGrid(
    store,
    await prepareSubmission(text, "bench.yaml", { locate: async () => undefined }, undefined),
  );
}

/** Submits a grid and expands it, and no more. */
export async function expandGrid(store: Store, text: string): Promise<void> {
  await submitText(store, text);
  await forwardSniffer(store, "grid", { daemon: false }).pass();
  await during(
    [(signal) => runWorker(storeBroker(store), store.settings, { slots: 1, stages: ["grid"] }, signal)],
    () => until(async () => !(await store.grids.findOne({ _ch001: { $ne: 2 } }))),
  );
}

/** Runs roles for as long as `measure` takes. */
export async function during<T>(
  roles: ((signal: AbortSignal) => Promise<unknown>)[],
  measure: () => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const running = Promise.all(roles.map((role) => role(controller.signal)));
  try {
    return await measure();
  } finally {
    controller.abort();
    await running;
  }
}

export async function until(holds: () => Promise<unknown>, everyMs = 20): Promise<void> {
  while (!(await holds())) await setTimeout(everyMs);
}

export async function timedMs(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

export async function medianMs(work: () => Promise<unknown>, rounds = 5): Promise<number> {
  const times: number[] = [];
  while (times.length < rounds) times.push(await timedMs(work));
  return median(times);
}

/** User and system CPU seconds of a live process, on Linux. */
export function cpuSecondsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]!.split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

export function peakMemoryMbOf(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024;
}

export const STARGRID = packagePath("bin", "stargrid.js");

/** Runs the sniffers and a worker that does no work, as two processes, for as long as `measure` takes. */
export async function withIdlePipeline<T>(
  env: NodeJS.ProcessEnv,
  slots: number,
  measure: (pids: number[]) => Promise<T>,
): Promise<T> {
  const commands = [
    [STARGRID, "sniff", "grid", "model", "spectrum", "patrol"],
    [packagePath("dist", "bench", "idle-worker.js"), `${slots}`],
  ];
  const children = commands.map((args) =>
    execa(process.execPath, args, { env, stderr: "inherit", reject: false }),
  );
  try {
    return await measure(children.map(({ pid }) => pid!));
  } finally {
    for (const child of children) child.kill();
    await Promise.all(children);
  }
}
