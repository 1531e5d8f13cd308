// The CPU time of a model with its 3800–6800 Å spectrum: the lte engine beside TLUSTY's lte step and SYNSPEC.
//   TLUSTY=… npm run bench:lte
import type { EngineName } from "../shared/domain/grid-spec.js";
import { formatParams, type Params } from "../shared/domain/params.js";
import { modelAndSpectrum } from "./lte-runs.js";

const POINTS = [
  { teff: 20000, logg: 4, loghe: -1 },
  { teff: 30000, logg: 5.5, loghe: -2 },
  { teff: 35000, logg: 4, loghe: -1 },
  { teff: 45000, logg: 5.5, loghe: 0 },
  { teff: 60000, logg: 7.5, loghe: -2.5 },
  { teff: 80000, logg: 6, loghe: 2 },
];
/** SYNSPEC's default spacing for this range, which the lte engine is asked for too. */
const STEP = 0.136;
const MOST_SHARE = 0.5;

/** The lte engine is charged for the whole process: its thread, the compiler, the collector and the caller. */
async function cpuS(engine: EngineName, point: Params): Promise<number> {
  const before = process.cpuUsage();
  const result = await modelAndSpectrum(engine, point, { step: STEP });
  if (!result) throw new Error(`${engine} does not converge at ${formatParams(point)}.`);
  const { user, system } = process.cpuUsage(before);
  return engine === "lte" ? (user + system) / 1e6 : result.model.cpuS + result.cpuS;
}

console.log(`The first point, which starts a thread: ${(await cpuS("lte", POINTS[0]!)).toFixed(2)} s\n`);
const rows: ({ name: string } & Record<EngineName, number>)[] = [];
for (const point of POINTS) {
  const lte = await cpuS("lte", point);
  rows.push({
    name: formatParams(point),
    lte,
    tlusty: process.env.TLUSTY ? await cpuS("tlusty", point) : Number.NaN,
  });
}
const mean = (engine: EngineName) => rows.reduce((sum, row) => sum + row[engine], 0) / rows.length;
const share = mean("lte") / mean("tlusty");
console.log("| Point | lte (s) | TLUSTY + SYNSPEC (s) | Share |\n|---|--:|--:|--:|");
for (const { name, lte, tlusty } of [...rows, { name: "mean", lte: mean("lte"), tlusty: mean("tlusty") }]) {
  const beside = Number.isNaN(tlusty) ? "– | –" : `${tlusty.toFixed(2)} | ${(lte / tlusty).toFixed(2)}`;
  console.log(`| ${name} | ${lte.toFixed(2)} | ${beside} |`);
}
if (!process.env.TLUSTY) console.log("\nSet TLUSTY to compare with the real programs.");
if (share > MOST_SHARE) process.exitCode = 1;
