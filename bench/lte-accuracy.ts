// The lte engine against TLUSTY's lte step and SYNSPEC. It prints the tables of docs/lte-engine.md.
//   TLUSTY=… npx tsx bench/lte-accuracy.ts [REFERENCES.json]
// With a file name, it also stores the reference's measures at every point.
import { writeFile } from "node:fs/promises";
import { eddingtonGamma } from "../engines/eddington.js";
import type { Params } from "../shared/params.js";
import { differences, LIMITS, type Measures, measure, type Quantity } from "./lte-measures.js";
import { modelAndSpectrum } from "./lte-runs.js";

/** The points that were looked at while the engine's physics was chosen. */
// biome-ignore format: a table
const SEEN = [
  [15000, 3.5, -1], [15000, 4, 2], [15000, 5, -3], [15000, 8.5, -5], [18000, 7, 0], [20000, 4, -1],
  [20000, 5, 1], [20000, 8, -4], [25000, 5.5, -2], [25000, 8, 2], [30000, 3.5, -1], [30000, 5.5, -1],
  [30000, 7, 1], [35000, 5.8, -1.5], [40000, 4, -1], [40000, 6, 2], [40000, 8.5, -1], [45000, 5.5, 0],
  [55000, 4.5, -1], [60000, 7.5, -2.5], [60000, 8, 1], [80000, 5, -5], [80000, 6, 2], [80000, 8.5, -1],
].map(([teff, logg, loghe]) => ({ teff, logg, loghe }) as Params);

/** Points first computed after that: a Halton sequence over the whole range, below the Eddington limit. */
const UNSEEN = Array.from({ length: 16 }, (_, i) => ({
  teff: 500 * Math.round((15000 * (80 / 15) ** halton(i + 1, 2)) / 500),
  logg: Math.round(35 + 50 * halton(i + 1, 3)) / 10,
  loghe: Math.round(-50 + 70 * halton(i + 1, 5)) / 10,
})).filter((point) => eddingtonGamma(point) < 1);

/** Enough for TLUSTY's own quadrature to have converged; the preset has 50. */
const FINE_FREQUENCIES = 1000;
const QUANTITIES = Object.keys(LIMITS) as Quantity[];

function halton(index: number, base: number): number {
  return index === 0 ? 0 : ((index % base) + halton(Math.floor(index / base), base)) / base;
}

async function measured(...args: Parameters<typeof modelAndSpectrum>) {
  const result = await modelAndSpectrum(...args);
  return result && measure(result.model.diagnostics!, result.spectrum);
}

/** Prints a row, and says whether it is within all limits. */
function compare(label: string, ours: Measures, reference: Measures | undefined): boolean {
  if (!reference) {
    console.log(`| ${label} | TLUSTY does not converge |`);
    return false;
  }
  const found = differences(ours, reference);
  const misses = (quantity: Quantity) => Math.abs(found[quantity] ?? 0) > LIMITS[quantity];
  const cells = QUANTITIES.map((quantity) => {
    const text = found[quantity] === undefined ? "" : (100 * found[quantity]).toFixed(1);
    return misses(quantity) ? `**${text}**` : text;
  });
  console.log(`| ${label} | ${cells.join(" | ")} |`);
  return !QUANTITIES.some(misses);
}

const references = [];
for (const [title, points] of Object.entries({ Unseen: UNSEEN, Seen: SEEN })) {
  console.log(`\n${title}\n\n| Teff, log g, log He/H | ${QUANTITIES.join(" | ")} |`);
  console.log(`|---|${"--:|".repeat(QUANTITIES.length)}`);
  let within = 0;
  for (const point of points) {
    const label = `${point.teff}, ${point.logg}, ${point.loghe}`;
    const [ours, reference] = await Promise.all([measured("lte", point), measured("tlusty", point)]);
    if (!ours) throw new Error(`The lte engine does not converge at ${label}.`);
    references.push({ point, reference });
    if (compare(label, ours, reference)) within++;
    else compare("… fine", ours, await measured("tlusty", point, { frequencies: FINE_FREQUENCIES }));
  }
  console.log(`\n${within} of ${points.length} points are within all limits.`);
}
if (process.argv[2]) {
  const brief = (_: string, value: unknown) =>
    typeof value === "number" ? Number(value.toPrecision(5)) : value;
  await writeFile(
    process.argv[2],
    `[\n${references.map((entry) => JSON.stringify(entry, brief)).join(",\n")}\n]\n`,
  );
}
