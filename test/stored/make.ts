// Stores a small database of today's format for later versions to open: npm run build && npx tsx test/stored/make.ts
// Once a format has been released its file is never made again; a new format adds a file.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { FORMAT_VERSION } from "../../shared/db/format.js";
import { openStore } from "../../shared/db/store.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { makeStandIn } from "../support/stand-in.js";
import { exportedNumbers, STORED, saveDatabase } from "./stored-database.js";

const FAILING_TEFF = 34000;
const spectrum = { range: [4465, 4475] };
const GRIDS = [
  { name: "lte", engine: "lte", axes: { teff: [25000, 30000], logg: 5.5, loghe: -2 }, spectrum },
  { name: "nlte", axes: { teff: [30000, 32000, FAILING_TEFF], logg: 5.5, loghe: -2 }, spectrum },
];

const cwd = await mkdtemp(join(tmpdir(), "stargrid-stored-"));
const standIn = await makeStandIn(join(cwd, "tlusty"), { rules: [{ teff: FAILING_TEFF, act: "diverge" }] });
const env = { PATH: process.env.PATH, STARGRID_HOME: join(cwd, "home"), TLUSTY: standIn.dir };
const options = { cwd, env, extendEnv: false, reject: false, stderr: "inherit" } as const;
const stargrid = (...args: string[]) => execa(packagePath("bin", "stargrid.js"), args, options);

const store = await openStore(readSettings(env));
try {
  const facts = [];
  for (const grid of GRIDS) {
    const text = stringify(grid);
    await writeFile(join(cwd, "grid.yaml"), text);
    const run = await stargrid("run", "grid.yaml", "--json");
    const { points, models, spectra, failed, engine_cpu_s } = JSON.parse(run.stdout);
    await stargrid("export", grid.name, "--format", "ascii", "--out", grid.name);
    facts.push({
      name: grid.name,
      text,
      status: { points, models, spectra, failed, engine_cpu_s },
      numbers: await exportedNumbers(join(cwd, grid.name)),
    });
  }
  await saveDatabase(store.db, facts, join(STORED, `format-${FORMAT_VERSION}.json.gz`));
} finally {
  await store.close();
  await rm(cwd, { recursive: true, force: true });
}
