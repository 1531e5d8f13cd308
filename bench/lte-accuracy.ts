// The lte engine against TLUSTY's lte step and SYNSPEC. It prints the tables of docs/lte-engine.md.
//   TLUSTY=… [MENDED_TLUSTY=…] npx tsx bench/lte-accuracy.ts [REFERENCES.json]
// MENDED_TLUSTY is an installation with the three corrections that the page lists.
// With a file name, it also stores the references' measures at every point.
import { writeFile } from "node:fs/promises";
import { eddingtonGamma } from "../engines/physics/eddington.js";
import { PRESETS } from "../engines/tlusty/input/presets.js";
import type { Params } from "../shared/domain/params.js";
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

/** A Halton sequence over the whole range, below the Eddington limit. */
const SEQUENCE = Array.from({ length: 30 }, (_, i) => ({
  teff: 500 * Math.round((15000 * (80 / 15) ** halton(i + 1, 2)) / 500),
  logg: Math.round(35 + 50 * halton(i + 1, 3)) / 10,
  loghe: Math.round(-50 + 70 * halton(i + 1, 5)) / 10,
})).filter((point) => eddingtonGamma(point) < 1);
const SETS = {
  "Points first computed with the final physics": SEQUENCE.slice(16, 22),
  "Points used while the physics was chosen": [...SEEN, ...SEQUENCE.slice(0, 16)].sort(
    (a, b) => a.teff - b.teff || a.logg - b.logg,
  ),
};

/** Enough frequencies for TLUSTY's own quadrature to have converged; the preset has 50. */
const FINE = { ...PRESETS.hhe, frequencies: 1000 };
/**
 * By charge: all levels of he1.dat, and the record IUPSUM, ICUP, MODEFF, NFF. That asks for Gaunt factors in
 * free-free absorption, and for the bound-free absorption of the levels from n = NFF up.
 */
const WHOLE_HELIUM = [
  { levels: 24, nonstandard: 1, extra: [0, 16, 2, 9] },
  { nonstandard: 1, extra: [0, 32, 2, 15] },
];
const MENDED = {
  folder: process.env.MENDED_TLUSTY,
  deck: {
    ...FINE,
    ions: FINE.ions.map((ion) => ({ ...ion, ...(ion.element === 2 && WHOLE_HELIUM[ion.charge]) })),
  },
  keywords: { IOPADD: 1 },
};
const QUANTITIES = Object.keys(LIMITS) as Quantity[];

function halton(index: number, base: number): number {
  return index === 0 ? 0 : ((index % base) + halton(Math.floor(index / base), base)) / base;
}

async function measured(...args: Parameters<typeof modelAndSpectrum>) {
  const result = await modelAndSpectrum(...args);
  return result && measure(result.model.diagnostics!, result.spectrum);
}

function isWithin(ours: Measures, reference: Measures | undefined): boolean {
  const found = reference && differences(ours, reference);
  return found !== undefined && QUANTITIES.every((name) => Math.abs(found[name] ?? 0) <= LIMITS[name]);
}

function printRow(label: string, ours: Measures, reference: Measures | undefined): void {
  if (!reference) {
    console.log(`| ${label} | TLUSTY does not converge |`);
    return;
  }
  const found = differences(ours, reference);
  const cells = QUANTITIES.map((name) => {
    const text = found[name] === undefined ? "" : (100 * found[name]).toFixed(1);
    return Math.abs(found[name] ?? 0) > LIMITS[name] ? `**${text}**` : text;
  });
  console.log(`| ${label} | ${cells.join(" | ")} |`);
}

/** A point's stock row always; the others where there is a miss to explain or to own. */
async function compareAt(point: Params) {
  const label = `${point.teff}, ${point.logg}, ${point.loghe}`;
  const result = await modelAndSpectrum("lte", point);
  if (!result) throw new Error(`The lte engine does not converge at ${label}.`);
  const ours = measure(result.model.diagnostics!, result.spectrum);
  // The start hands TLUSTY a mass scale that resolves ionisation fronts.
  const [stock, mended] = await Promise.all([
    measured("tlusty", point),
    MENDED.folder ? measured("tlusty", point, { ...MENDED, start: result.model.atmosphere }) : undefined,
  ]);
  printRow(label, ours, stock);
  const fine = isWithin(ours, stock) ? stock : await measured("tlusty", point, { deck: FINE });
  if (fine !== stock) printRow("… fine", ours, fine);
  const within = { stock: isWithin(ours, stock), fine: isWithin(ours, fine), mended: isWithin(ours, mended) };
  if (MENDED.folder && !(within.fine && within.mended)) printRow("… mended", ours, mended);
  return { point, reference: stock, mended, within };
}

const references = [];
for (const [title, points] of Object.entries(SETS)) {
  console.log(`\n### ${title}\n\n| Teff, log g, log He/H | ${QUANTITIES.join(" | ")} |`);
  console.log(`|---|${"--:|".repeat(QUANTITIES.length)}`);
  for (const point of points) references.push(await compareAt(point));
}
for (const name of ["stock", "fine", "mended"] as const) {
  const count = references.filter(({ within }) => within[name]).length;
  if (name !== "mended" || MENDED.folder)
    console.log(`\n${name}: ${count} of ${references.length} within all limits`);
}
if (process.argv[2]) {
  const brief = (_: string, value: unknown) =>
    typeof value === "number" ? Number(value.toPrecision(5)) : value;
  await writeFile(
    process.argv[2],
    `[\n${references.map((entry) => JSON.stringify(entry, brief)).join(",\n")}\n]\n`,
  );
}
