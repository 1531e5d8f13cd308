// Exports broadened spectra as text, and has ROTIN do the same: npm run bench:export [-- COUNT]
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { fileNamed } from "../catalog/query.js";
import { packagePath } from "../shared/package-root.js";
import { SpectrumFile } from "../shared/records.js";
import { readSettings } from "../shared/settings.js";
import { decodeSpectrum } from "../shared/spectrum.js";
import { openStore, type Store } from "../shared/store/store.js";
import { largestDifference, readColumns, rotinInput, rotinPath, writeForRotin } from "./export-rotin.js";

const COUNT = Number(process.argv[2] ?? 10_000);
const GRID =
  "name: bench\naxes: {teff: 30000, logg: [5.4, 5.6], loghe: -2}\nspectrum: {range: [3800, 6800]}\n";
/** ROTIN integrates at the spacing of the input, not at its default of 0.01 Å, which is slower. */
const WORK = { vsini: 100, fwhm: 1.5, step: 0.5, chard: 0.1, range: [3800, 6800] };
const FIRST_TEFF = 20_000;
const REPORT_USAGE = `data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))`;

const rotin = rotinPath();
const folder = mkdtempSync(join(tmpdir(), "stargrid-bench-"));
const env = {
  ...process.env,
  STARGRID_HOME: join(folder, "home"),
  STARGRID_MONGO_URL: "",
  STARGRID_REDIS_URL: "",
};
const stargrid = (...args: string[]) =>
  execa(process.execPath, ["--import", REPORT_USAGE, packagePath("bin", "stargrid.js"), ...args], {
    cwd: folder,
    env,
  });

/** Makes COUNT records out of the computed ones, whose files they share. Returns how many those were. */
async function multiply(store: Store): Promise<number> {
  const real = await store.spectra.find({ grid: "bench" }).toArray();
  for (const [i, { files }] of real.entries()) {
    writeForRotin(
      folder,
      `in${i}`,
      decodeSpectrum(await store.files.read(fileNamed(files, SpectrumFile.Spectrum))),
    );
  }
  await store.spectra.deleteMany({ grid: "bench" });
  await store.spectra.insertMany(
    Array.from({ length: COUNT }, (_, i) => {
      const params = { teff: FIRST_TEFF + i, logg: 5, loghe: -2 };
      return { ...real[i % real.length]!, _id: `copy${i}`, params, coords: params };
    }),
  );
  return real.length;
}

async function mongoCpuS(store: Store): Promise<number> {
  const { extra_info } = await store.db.command({ serverStatus: 1 });
  return (Number(extra_info.user_time_us) + Number(extra_info.system_time_us)) / 1e6;
}

async function timeExport(store: Store, count: number) {
  const flags = `--vsini ${WORK.vsini} --fwhm ${WORK.fwhm} --step ${WORK.step} --out ours`.split(" ");
  const [before, began] = [await mongoCpuS(store), performance.now()];
  const { stdout } = await stargrid("export", "bench", `teff=..${FIRST_TEFF + count - 1}`, ...flags);
  const wallS = (performance.now() - began) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stdout.split("\n").at(-1)!);
  const cpuS = (userCPUTime + systemCPUTime) / 1e6 + (await mongoCpuS(store)) - before;
  const first = readColumns(join(folder, "ours", `teff${FIRST_TEFF}_logg5_loghe-2.txt`));
  rmSync(join(folder, "ours"), { recursive: true });
  return { count, wallS, cpuS, peakMb: maxRSS / 1024, first };
}

async function timeRotin(kinds: number) {
  mkdirSync(join(folder, "rotin"));
  const runs = Array.from(
    { length: COUNT },
    (_, i) => `"$0" <<E >/dev/null\n${rotinInput(`in${i % kinds}`, `rotin/${i}`, WORK)}E\n`,
  );
  writeFileSync(join(folder, "rotin.sh"), `set -e\n${runs.join("")}times >times.txt\n`);
  const { durationMs } = await execa("sh", ["-c", ". ./rotin.sh", rotin], { cwd: folder });
  const times = [...readFileSync(join(folder, "times.txt"), "utf8").matchAll(/(\d+)m([\d.]+)s/g)];
  const cpuS = times.reduce((sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds), 0);
  return { count: COUNT, wallS: durationMs / 1000, cpuS, first: readColumns(join(folder, "rotin", "0")) };
}

const store = await openStore(readSettings(env));
try {
  writeFileSync(join(folder, "grid.yaml"), GRID);
  await stargrid("run", "grid.yaml");
  const kinds = await multiply(store);
  const tenth = await timeExport(store, Math.ceil(COUNT / 10));
  const ours = await timeExport(store, COUNT);
  const theirs = await timeRotin(kinds);
  const row = ({
    count,
    wallS,
    cpuS,
    peakMb,
  }: {
    count: number;
    wallS: number;
    cpuS: number;
    peakMb?: number;
  }) => ({
    spectra: count,
    "wall s": Number(wallS.toFixed(1)),
    "CPU s": Number(cpuS.toFixed(1)),
    ...(peakMb && { "peak MB": Math.round(peakMb) }),
  });
  console.table({ "stargrid, a tenth": row(tenth), stargrid: row(ours), ROTIN: row(theirs) });
  const [byWall, byCpu] = [theirs.wallS / ours.wallS, theirs.cpuS / ours.cpuS];
  const difference = largestDifference(ours.first, theirs.first);
  console.log(
    `Speed against ROTIN: ${byWall.toFixed(1)}x by wall time, ${byCpu.toFixed(1)}x by CPU with MongoDB's (target 2x).`,
  );
  console.log(`Largest difference in flux: ${(100 * difference).toFixed(2)}% (target 0.2%).`);
  if (Math.min(byWall, byCpu) < 2 || difference > 0.002) process.exitCode = 1;
} finally {
  await store.close();
  rmSync(folder, { recursive: true, force: true });
}
