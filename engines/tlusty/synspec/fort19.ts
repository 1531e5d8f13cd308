import { vacuumToAir } from "../../../shared/domain/air.js";
import { HELIUM_LINES, type HeliumLine } from "../../physics/helium-lines.js";
import { extentOf } from "./fort55.js";
import { type ListedLine, listedLine, readLineList } from "./line-list.js";
import { formatRecord, parseRecord } from "./line-record.js";
import type { SynspecSettings } from "./settings.js";

/**
 * SYNSPEC shrinks the range to run from the first line that it selects to the last but one. Marker lines just
 * within its cutoff on either side keep the range whole. There is one for each ion of beryllium, so that in any
 * model one is far above the threshold at its centre. Having no damping, they are nil at the distance of the range.
 */
export const MARKER_ELEMENT = 4;
/** log10 of gf times the element's share of all nuclei. */
const MARKER_STRENGTH = -3;
/** A listed He I line within this share of the wavelength is the same multiplet as ours. */
const SAME_LINE = 2e-4;

function markers(wavelength: number, logShare: number): string {
  const logGf = (MARKER_STRENGTH - logShare).toFixed(1);
  return [0, 1, 2, 3, 4]
    .map(
      (charge) =>
        listedLine([wavelength / 10, `${MARKER_ELEMENT}.0${charge}`, logGf, 0, 0, 1, 1, 0.001, -30, -30])
          .text,
    )
    .join("");
}

/** Our He I lines within a window, less those that the user's list has at these wavelengths. */
export function heliumLines([from, to]: [number, number], listed: number[]): ListedLine[] {
  const j = (weight: number) => (weight - 1) / 2;
  return HELIUM_LINES.map((line) =>
    listedLine([
      (vacuumToAir(line.wavelength) / 10).toFixed(5),
      "2.00",
      line.logGf.toFixed(3),
      line.lowerEnergy,
      j(line.lowerWeight),
      line.upperEnergy,
      j(line.upperWeight),
      Math.log10(line.gammaRadiative).toFixed(2),
      Math.log10(line.gammaStark).toFixed(2),
      0,
    ]),
  ).filter(
    ({ wavelength }) =>
      wavelength >= from &&
      wavelength <= to &&
      !listed.some((other) => Math.abs(other - wavelength) < SAME_LINE * wavelength),
  );
}

/**
 * In Å. SYNSPEC takes no Stark width from a list for these lines, and its own is over ten times too small (GAMHE).
 * It does take the radiative width.
 */
const NARROW_HELIUM_LINES = [3871.79, 3926.53];

/** Adds the Stark width at this electron density, in cm⁻³, to the radiative width of those lines. */
export function withHeliumWidth(line: ListedLine, electrons: number): ListedLine {
  const isNear = (wavelength: number) => Math.abs(wavelength - line.wavelength) < 1;
  if (line.species !== 2 || !NARROW_HELIUM_LINES.some(isNear)) return line;
  const record = parseRecord(line.text);
  const ours = HELIUM_LINES.find(({ wavelength }) => isNear(vacuumToAir(wavelength))) as HeliumLine;
  const stark = record.logStark ? 10 ** record.logStark : ours.gammaStark;
  const logRadiative = Math.log10(10 ** record.logRadiative + stark * electrons);
  return { ...line, text: formatRecord({ ...record, logRadiative }) };
}

/** The text of a run's list: the markers, and between them our lines and the user's, of the elements present. */
export async function* fort19(
  settings: SynspecSettings,
  listPath: string | undefined,
  elements: Set<number>,
  markerLogShare: number,
  textOf: (line: ListedLine) => string,
): AsyncGenerator<string> {
  const { helium, listBytes } = settings;
  const [from, to] = extentOf(settings).window;
  let next = 0;
  const heliumUpTo = (wavelength: number) => {
    let text = "";
    while (next < helium.length && (helium[next] as ListedLine).wavelength <= wavelength)
      text += textOf(helium[next++] as ListedLine);
    return text;
  };
  yield markers(from, markerLogShare);
  for await (const batch of listPath && listBytes ? readLineList(listPath, listBytes) : []) {
    const present = batch.filter(
      ({ species, wavelength }) => wavelength > from && wavelength < to && elements.has(Math.floor(species)),
    );
    yield present.map((line) => heliumUpTo(line.wavelength) + textOf(line)).join("");
  }
  yield heliumUpTo(Infinity) + markers(to, markerLogShare).repeat(2);
}
