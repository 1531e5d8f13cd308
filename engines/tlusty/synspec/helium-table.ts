/**
 * SYNSPEC's table of He I profiles ends at 10¹⁶ electrons/cm³ for 4471 Å, and at 3 × 10¹⁷ for 4388, 4026 and
 * 4922 Å. Beyond that it extrapolates a parabola (PHE1), which turns negative near the core and makes the wings too weak.
 * It reads a fixed number of densities but takes their values from the file, so for a dense model we move them up.
 * Below the first it has an isolated line, which serves the thin top layers.
 */
export const HELIUM_TABLE = "data/he1prf.dat";

/** In K. SYNSPEC does not use the table in hotter layers. */
export const HOTTEST_FOR_TABLE = 10 ** 4.702;
const HEADING = /^ line no\. \d +He I +([\d.]+) .* ne = (\S+) .*$/gm;
const TRIPLET = 4471.5;
const SINGLET = 4921.93;
/** The ratio of their Stark widths in Å (Griem 1974, Spectral Line Broadening by Plasmas). */
const TRIPLET_OVER_SINGLET = 1.09 / 1.63;

/** One line at one electron density in cm⁻³. A row is an offset in Å, and the profile per Å at four temperatures. */
interface Profile {
  wavelength: number;
  electrons: number;
  rows: number[][];
}

/** The text of a table that reaches this electron density, or undefined if the given one does. */
export function heliumTableUpTo(text: string, electrons: number): string | undefined {
  const profiles = parse(text);
  const ofLine = (wavelength: number) => profiles.filter((profile) => profile.wavelength === wavelength);
  const lines = [...new Set(profiles.map(({ wavelength }) => wavelength))].map(ofLine);
  if (lines.every((line) => densest(line).electrons >= electrons)) return undefined;
  return lines
    .flatMap((line) => {
      const reached = [...line];
      while (densest(reached).electrons < electrons) reached.push(denser(densest(reached), ofLine(SINGLET)));
      return reached.slice(-line.length).map(format);
    })
    .join("");
}

function densest(line: Profile[]): Profile {
  return line.at(-1) as Profile;
}

/**
 * The next profile, half a decade up. At these densities the field mixes the upper terms and the Stark effect is
 * linear, as in hydrogen. So 4471 Å (2 ³P–4 ³D) has the shape of 4922 Å (2 ¹P–4 ¹D), and a profile widens
 * with Holtsmark's field, as the ⅔ power of the density (Griem 1974).
 */
function denser(last: Profile, singlet: Profile[]): Profile {
  const twin = last.wavelength === TRIPLET && singlet.find(({ electrons }) => electrons > last.electrons);
  if (twin) return { ...stretched(twin, TRIPLET_OVER_SINGLET), wavelength: TRIPLET };
  const electrons = Number((Math.sqrt(10) * last.electrons).toPrecision(2));
  return { ...stretched(last, (electrons / last.electrons) ** (2 / 3)), electrons };
}

function stretched(profile: Profile, factor: number): Profile {
  const rows = profile.rows.map((row) => row.map((value, i) => (i === 0 ? value * factor : value / factor)));
  return { ...profile, rows };
}

function parse(text: string): Profile[] {
  const headings = [...text.matchAll(HEADING)];
  return headings.map(({ 0: heading, 1: wavelength, 2: electrons, index }, i) => ({
    wavelength: Number(wavelength),
    electrons: Number(electrons),
    rows: text
      .slice(index + heading.length, headings[i + 1]?.index)
      .split("\n")
      .filter((row) => row.trim())
      // Fields touch, and an exponent's plus sign may be a blank.
      .map((row) => (row.trimEnd().match(/.{1,10}/g) ?? []).map((field) => Number(field.replace("E ", "E")))),
  }));
}

/** In the columns that HE1INI reads. */
function format({ wavelength, electrons, rows }: Profile, index: number): string {
  const column = (value: number) => value.toExponential(3).padStart(10);
  const heading = ` line no. 1   He I${wavelength.toFixed(3).padStart(10)}    table no. ${index + 1}  ne =${electrons.toExponential(1).padStart(8)}   nwl=${String(rows.length).padStart(3)}`;
  return `\n${heading}\n\n${rows.map((row) => `${row.map(column).join("")}\n`).join("")}`;
}
