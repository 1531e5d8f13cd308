import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach } from "@jest/globals";
import { execa } from "execa";
import { stringify } from "yaml";
import { gridStatus } from "../../grids/status/status.js";
import { localInputs } from "../../grids/submit/check.js";
import { prepareSubmission, submitGrid } from "../../grids/submit/submit.js";
import { openStore } from "../../shared/db/store.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { pipelineSniffers } from "../../sniffers/pipeline.js";
import { sniffForever } from "../../sniffers/sniffer.js";
import { storeBroker } from "../../workers/store-broker.js";
import { runWorker, type WorkerOptions } from "../../workers/worker.js";
import { tempFolder, testEnv } from "./servers.js";
import { makeStandIn, type Rule } from "./stand-in.js";
import { until } from "./until.js";

const releasers: (() => unknown)[] = [];

/** Runs after the current test, latest first. */
export function afterTest(release: () => unknown): void {
  releasers.push(release);
}

afterEach(async () => {
  for (const release of releasers.splice(0).reverse()) await release();
});

/**
 * A project of the test's own on the real servers, with the stand-in programs as its TLUSTY and a short lease.
 * Whatever it starts ends with the test.
 */
export async function newProject({
  rules,
  env: overrides,
}: {
  rules?: Rule[];
  env?: NodeJS.ProcessEnv;
} = {}) {
  const folder = tempFolder("work");
  const standIn = await makeStandIn(tempFolder("tlusty"), { rules });
  const env = testEnv({ TLUSTY: standIn.dir, STARGRID_LEASE_S: "6", ...overrides });
  const settings = readSettings(env);
  const store = await openStore(settings);
  afterTest(() => store.close());

  /** Starts the built command. Await it for its `exitCode`, `stdout` and `stderr`. */
  function cli(args: string[], extraEnv: NodeJS.ProcessEnv = {}, { ipc = false } = {}) {
    const options = {
      cwd: folder,
      env: { ...env, ...extraEnv },
      extendEnv: false,
      reject: false,
      ipc,
      forceKillAfterDelay: false,
    };
    const child = execa(process.execPath, [packagePath("bin", "stargrid.js"), ...args], options);
    afterTest(async () => {
      child.kill("SIGKILL");
      await child;
    });
    return child;
  }

  /** Runs a role in this process, and returns the function that stops it. */
  function inProcess(role: (signal: AbortSignal) => Promise<unknown>) {
    const controller = new AbortController();
    const running = role(controller.signal);
    const stop = async () => {
      controller.abort();
      await running;
    };
    afterTest(stop);
    return stop;
  }

  async function writeGrid(grid: object) {
    const path = join(folder, "grid.yaml");
    await writeFile(path, stringify(grid));
    return path;
  }

  const startSniffers = () =>
    inProcess((signal) =>
      Promise.all(
        pipelineSniffers(store, { daemon: true }).map((sniffer) => sniffForever(store, sniffer, signal)),
      ),
    );
  const startWorker = (options: Partial<WorkerOptions> = {}) =>
    inProcess((signal) => runWorker(storeBroker(store), settings, { slots: 2, ...options }, signal));
  const status = (name: string) => gridStatus(store, name);
  const done = (name: string) =>
    until(async () => {
      const now = await status(name);
      return now.state === "done" && now;
    }, 240_000);

  async function submit(grid: object) {
    const inputs = localInputs(join(folder, "grid.yaml"), settings.tlusty);
    return submitGrid(store, await prepareSubmission(stringify(grid), "grid.yaml", inputs, settings.tlusty));
  }

  /** Submits a grid and takes it to its end, in this process. */
  async function compute(grid: object) {
    const { grid: name } = await submit(grid);
    const stops = [startWorker(), startSniffers()];
    const ended = await done(name);
    await Promise.all(stops.map((stop) => stop()));
    return ended;
  }

  return {
    folder,
    env,
    store,
    standIn,
    cli,
    inProcess,
    writeGrid,
    submit,
    startSniffers,
    startWorker,
    status,
    done,
    compute,
  };
}
export type Project = Awaited<ReturnType<typeof newProject>>;
