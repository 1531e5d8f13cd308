// Stores a database of today's format with a grid stopped in each state that work can be in:
//   npm run build && npx tsx test/stored/make-unfinished.ts
// Once a format has been released its file is never made again; a new format adds a file.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { FORMAT_VERSION } from "../../shared/db/format.js";
import { openStore } from "../../shared/db/store.js";
import { holdLocalServers } from "../../shared/runtime/local-servers/hold.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { makeStandIn } from "../support/stand-in.js";
import { until } from "../support/until.js";
import { STORED, saveDatabase } from "./stored-database.js";

const cwd = await mkdtemp(join(tmpdir(), "stargrid-stored-"));
const standIn = await makeStandIn(join(cwd, "tlusty"), {
  rules: [
    { teff: 30000, step: "nl", act: "diverge" },
    { teff: 31000, program: "synspec", act: "stop" },
    { teff: 32000, step: "nl", times: 1, act: "diverge" },
    { teff: 35000, step: "nl", act: "hang" },
    { teff: 35000, step: "nl", times: 3, act: "diverge" },
    { teff: 36000, program: "synspec", act: "hang" },
  ],
});
const servers = await holdLocalServers(join(cwd, "home"));
const urls = { STARGRID_MONGO_URL: servers.mongoUrl, STARGRID_REDIS_URL: servers.redisUrl };
const env = { PATH: process.env.PATH, TLUSTY: standIn.dir, STARGRID_LEASE_S: "3", ...urls };
const store = await openStore(readSettings(env));

/** Each process has folders of its own, so that no worker finishes what a killed one left. */
let processes = 0;
function stargrid(args: string[], more = {}) {
  const own = join(cwd, `process-${processes++}`);
  const options = { cwd, extendEnv: false, reject: false, stderr: "inherit" } as const;
  const folders = { STARGRID_HOME: own, STARGRID_SCRATCH: own };
  return execa(packagePath("bin", "stargrid.js"), args, { ...options, env: { ...env, ...folders, ...more } });
}

async function start(command: "run" | "submit", name: string, teff: number | number[]) {
  const grid = {
    name,
    axes: { teff, logg: 5.5 },
    model: { start: "cold" },
    spectrum: { range: [4465, 4467] },
  };
  await writeFile(join(cwd, "grid.yaml"), stringify(grid));
  await stargrid([command, "grid.yaml"]);
}

async function workUntil(signal: NodeJS.Signals, reached: () => Promise<unknown>, args: string[] = []) {
  const worker = stargrid(["work", "--slots", "1", ...args]);
  await until(reached);
  worker.kill(signal);
  await worker;
}

const killAt = (at: string) =>
  stargrid(["work", "--slots", "1"], {
    NODE_OPTIONS: `--import ${packagePath("test", "faults", "saboteur.js")}`,
    SABOTAGE: JSON.stringify({ act: "kill", at }),
  });
try {
  await start("run", "failed", [30000, 31000, 32000]);
  const sniffers = stargrid(["sniff", "grid", "model", "spectrum"]);
  await start("submit", "model-committed", 33000);
  await killAt("^model .*outcome");
  await start("submit", "spectrum-committed", 34000);
  await killAt("^spectrum .*outcome");
  await start("submit", "model-running", 35000);
  await workUntil("SIGKILL", () =>
    store.points.findOne({
      grid: "model-running",
      "_ch001_progress.data.attempts.remedy": { $exists: true },
    }),
  );
  await start("submit", "spectrum-running", 36000);
  await workUntil("SIGKILL", async () => (await standIn.runs("synspec")).some(({ teff }) => teff === 36000));
  await start("submit", "paused", 37000);
  await start("submit", "spectrum-queued", 38000);
  const done = { grid: { $in: ["paused", "spectrum-queued"] }, _ch001: 2 } as const;
  await workUntil("SIGTERM", async () => (await store.points.countDocuments(done)) === 2, [
    "--stage",
    "grid",
    "--stage",
    "model",
  ]);
  await stargrid(["pause", "paused"]);
  await start("submit", "model-queued", [39000, 39100, 39200]);
  await workUntil("SIGTERM", () => store.points.findOne({ grid: "model-queued", _ch001: 1 }), [
    "--stage",
    "grid",
  ]);
  await until(() => store.models.findOne({ grid: "spectrum-queued", _ch001: 1 }));
  sniffers.kill();
  await sniffers;
  await start("submit", "unexpanded", 40000);
  const { grids } = JSON.parse((await stargrid(["status", "--json"])).stdout);
  await saveDatabase(store.db, grids, join(STORED, `unfinished-${FORMAT_VERSION}.json.gz`));
} finally {
  await store.close();
  await servers.release();
  await rm(cwd, { recursive: true, force: true });
}
