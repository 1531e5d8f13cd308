import { fortranNumbers } from "../input/fortran-numbers.js";

/**
 * SYNSPEC's table of He II profiles ends at 10¹⁶ electrons/cm³ for 4542 Å and the Pickering lines to its blue, and
 * at 10¹⁷ for the others. Beyond that it takes a formula that has half the area (INTHE2). It reads the densities
 * from the file, so a dense model gets a table that goes on.
 */
export const IONIZED_HELIUM_TABLE = "data/he2prf.dat";
/** log10 of the electron density in cm⁻³ up to which SYNSPEC's own table serves every line, and up to which ours does. */
export const LOG_ELECTRONS = { given: 16, extended: 18 };
/** SYNSPEC's arrays hold this many densities and offsets. */
const MOST = { densities: 11, offsets: 36 };
const HEADING = /^ HEII .*$/gm;

interface Density {
  logElectrons: number;
  /** For each temperature, log10 of the profile per Hz at each offset. */
  profiles: number[][];
}

interface Line {
  heading: string;
  /** From the line's centre, in Å. */
  offsets: number[];
  logTemperatures: number[];
  densities: Density[];
}

export function parseIonizedHeliumTable(text: string): Line[] {
  const headings = [...text.matchAll(HEADING)];
  return headings.map(({ 0: heading, index }, i) => {
    const numbers = fortranNumbers(text.slice(index + heading.length, headings[i + 1]?.index));
    const counted = () => numbers.splice(0, numbers.shift());
    const [offsets, logTemperatures, logDensities] = [counted(), counted(), counted()];
    const densities = logDensities.map((logElectrons) => ({
      logElectrons,
      profiles: logTemperatures.map(() => numbers.splice(0, offsets.length)),
    }));
    return { heading, offsets, logTemperatures, densities };
  });
}

/** Linear in the logarithms, also beyond the last offset, as in SYNSPEC. */
function profileAt(offsets: number[], profile: number[], offset: number): number {
  if (offset <= (offsets[1] as number)) return profile[0] as number;
  const above = offsets.findIndex((other) => other >= offset);
  const i = above < 0 ? offsets.length - 1 : above;
  const [x0, x1] = offsets.slice(i - 1) as [number, number];
  const [y0, y1] = profile.slice(i - 1) as [number, number];
  return y0 + ((y1 - y0) * Math.log(offset / x0)) / Math.log(x1 / x0);
}

/** At ten times the density a profile is wider as Holtsmark's field is, by 10^⅔ (Griem 1974), and keeps its area. */
function tenTimesDenser(offsets: number[], profile: number[]): number[] {
  return offsets.map((offset) => profileAt(offsets, profile, offset / 10 ** (2 / 3)) - 2 / 3);
}

/**
 * SYNSPEC interpolates on a parabola through three densities. With this one next, that parabola stays the same within
 * the given table, so spectra have no step between the models that get our table and those that do not.
 */
function onLastParabola(densities: Density[]): Density {
  const nodes = densities.slice(-3);
  const last = nodes[2] as Density;
  const logElectrons = last.logElectrons + 0.15;
  const weightOf = (node: Density) =>
    nodes
      .filter((other) => other !== node)
      .reduce((product, { logElectrons: x }) => (product * (logElectrons - x)) / (node.logElectrons - x), 1);
  const profiles = last.profiles.map((profile, t) =>
    profile.map((_, i) =>
      nodes.reduce((sum, node) => sum + weightOf(node) * (node.profiles[t]?.[i] as number), 0),
    ),
  );
  return { logElectrons, profiles };
}

function extended(line: Line): Line {
  // SYNSPEC continues the last two offsets as a power law, so they must lie in the wing of the densest profile.
  const far = [4, 16].map((factor) => factor * (line.offsets.at(-1) as number));
  const offsets = [0, ...[...line.offsets.slice(1), ...far].slice(1 - MOST.offsets)];
  const densities = line.densities.map(({ logElectrons, profiles }) => ({
    logElectrons,
    profiles: profiles.map((profile) => offsets.map((offset) => profileAt(line.offsets, profile, offset))),
  }));
  let last = densities.at(-1) as Density;
  if (last.logElectrons === LOG_ELECTRONS.given) densities.push(onLastParabola(densities));
  while (last.logElectrons < LOG_ELECTRONS.extended) {
    const profiles = last.profiles.map((profile) => tenTimesDenser(offsets, profile));
    last = { logElectrons: last.logElectrons + 1, profiles };
    densities.push(last);
  }
  // The first density sets SYNSPEC's formula for thinner gas. The next ones, all Doppler core, make room.
  densities.splice(1, Math.max(0, densities.length - MOST.densities));
  return { ...line, offsets, densities };
}

/** In the columns that HE2INI reads. */
function format({ heading, offsets, logTemperatures, densities }: Line): string {
  const columns = (values: number[], width: number, decimals: number) =>
    values.map((value) => value.toFixed(decimals).padStart(width)).join("");
  const counted = (letter: string, values: number[]) =>
    ` ${letter}${String(values.length).padStart(4)}${columns(values.slice(0, 1), 10, 3)}${columns(values.slice(1, 6), 12, 3)}`;
  const logDensities = densities.map(({ logElectrons }) => logElectrons);
  const profileRows = (profile: number[]) => columns(profile, 8, 3).match(/.{1,80}/g) as string[];
  const rows = [
    ...["", "", heading, "", `${offsets.length} ${offsets.join(" ")}`],
    ...[
      counted("T", logTemperatures),
      counted("E", logDensities),
      `    ${columns(logDensities.slice(6), 12, 3)}`,
      "",
    ],
    ...densities.flatMap(({ profiles }) => profiles.flatMap((profile) => ["", ...profileRows(profile)])),
  ];
  return `${rows.join("\n")}\n`;
}

/** The text of a table that reaches `LOG_ELECTRONS.extended`. */
export function extendedIonizedHeliumTable(text: string): string {
  return parseIonizedHeliumTable(text).map(extended).map(format).join("");
}
