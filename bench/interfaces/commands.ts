import { once } from "node:events";
import { readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, parse } from "node:path";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";
import { STARGRID } from "../rig.js";
import type { FinishedGrid } from "./finished-grid.js";
import type { Stopwatch } from "./stopwatch.js";

/** `teff=20000` picks 100 points of either grid. */
const REPEATABLE = [
  "--help",
  "init out",
  "check bench.yaml",
  "token",
  "submit bench.yaml",
  "run bench.yaml",
  "status",
  "status bench",
  "revisions bench",
  "show bench teff=20000 logg=5 loghe=-4",
  "export bench --format csv --out out",
  "export bench teff=20000 --format ascii --out out",
  "interpolate bench teff=20000 logg=5.5 loghe=-2.2",
  "interpolate bench teff=20000 --validate",
  "doctor --quick",
  "sniff --once",
  "work --exit-when-idle 0.001s",
];
const CHANGING = ["import old.5 --grid old", "pause bench", "resume bench", "retry bench", "stop bench"];
/** They report the failed points, or the made-up records, with exit status 1. */
const MAY_FAIL = /^(run|doctor) /;

/** A command that runs until stopped. `ready` is its first output. */
export function startDaemon({ env, folder }: FinishedGrid, line: string, more: NodeJS.ProcessEnv = {}) {
  const options = { env: { ...env, ...more }, cwd: folder, reject: false };
  const child = execa(process.execPath, [STARGRID, ...line.split(" ")], options);
  const ended = child.then(({ stderr }) => Promise.reject(new Error(`${line} ended: ${stderr}`)));
  return {
    ready: Promise.race([once(child.stdout, "data"), ended]).then(String),
    async stop() {
      child.kill();
      await child;
    },
  };
}

/** Each in a new process, with the servers running. */
export async function timeCommands(grid: FinishedGrid, watch: Stopwatch): Promise<void> {
  const { env, folder } = grid;
  const run = (line: string) => async () => {
    const args = [STARGRID, ...line.split(" ")];
    const { exitCode = 2, stderr } = await execa(process.execPath, args, { env, cwd: folder, reject: false });
    if (exitCode > (MAY_FAIL.test(line) ? 1 : 0)) throw new Error(`${line}: ${stderr}`);
  };
  const clear = () => rm(join(folder, "out"), { recursive: true, force: true });
  for (const line of REPEATABLE) await watch.repeat(`stargrid ${line}`, run(line), clear);
  for (const line of ["db", "serve --port 0", "up --port 0"]) {
    const daemon = startDaemon(grid, line, line === "db" ? { STARGRID_MONGO_URL: "" } : {});
    await watch.once(`stargrid ${line} (until ready)`, () => daemon.ready).finally(daemon.stop);
  }
  const { revision } = (await grid.store.grids.findOne({ _id: "bench" }))!;
  await watch.once("stargrid restore bench (its current revision)", run(`restore bench ${revision}`));
  for (const line of CHANGING) await watch.once(`stargrid ${line}`, run(line));
  // The grid itself is deleted through the API, by the same code. Making it twice would double the benchmark's time.
  await watch.once("stargrid delete old (one model)", run("delete old"));
  watch.requireAll(readdirSync(packagePath("cli", "commands")).map((file) => `stargrid ${parse(file).name}`));
}
