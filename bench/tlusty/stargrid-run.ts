import { readdir, symlink, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { execa } from "execa";
import { cpuSecondsOf, openRig, STARGRID } from "../rig.js";
import { type BenchGrid, measured, type Tally } from "./grid.js";

/** `stargrid run` on fresh servers. The CPU time is that of all its processes, and of the servers since their start. */
export async function stargridRun(grid: BenchGrid, slots: number) {
  const path = join(grid.scratch, "grid.yaml");
  // A template and its atoms are named relative to the grid file.
  for (const name of await readdir(grid.folder)) {
    if (name !== basename(path)) await symlink(resolve(grid.folder, name), join(grid.scratch, name));
  }
  await writeFile(path, grid.text);
  const rig = await openRig();
  try {
    return await rig.withProject(async (_, env) => {
      let summary = { models: 0, engine_cpu_s: 0 };
      const { cpuS, wallS } = await measured(async () => {
        const args = [STARGRID, "run", path, "--slots", `${slots}`, "--json"];
        const run = await execa(process.execPath, args, { env, reject: false });
        if (!run.stdout) throw new Error(run.stderr);
        summary = JSON.parse(run.stdout);
      });
      const serversS = rig.serverPids.reduce((sum, pid) => sum + cpuSecondsOf(pid), 0);
      const tally: Tally = { converged: summary.models, cpuS: cpuS + serversS, wallS };
      return { tally, engineCpuS: summary.engine_cpu_s };
    });
  } finally {
    await rig.close();
  }
}
