import type { ObservingPlan } from "../../analysis/observe.js";
import type { Spectrum } from "../../shared/domain/spectrum.js";
import { filePerSpectrum } from "../file-per-spectrum.js";
import { type Fact, fluxMeaning, fluxUnit } from "../header.js";

// The FITS Standard 4.0: header cards in §4, long strings in §4.2.1.2, binary tables in §7.3.
const BLOCK = 2880;
const CARD = 80;
/** Fits between the quotes of a card, beside the "&" that continues it, and splits no doubled quote. */
const STRING_PIECE = /(?:''|[^']){1,33}/g;
const ROW_BYTES = 24;

type Card = [keyword: string, value: Fact["value"], comment?: string | undefined];

function cardText([keyword, value, comment]: Card): string {
  const start = `${keyword.padEnd(8)}= `;
  if (typeof value === "string") {
    const ascii = value.replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const quoted = ascii.replaceAll("'", "''");
    const pieces = quoted.length <= CARD - 12 ? [quoted.padEnd(8)] : (quoted.match(STRING_PIECE) ?? []);
    return pieces
      .map((piece, i) =>
        `${i > 0 ? "CONTINUE  " : start}'${piece}${i < pieces.length - 1 ? "&" : ""}'`.padEnd(CARD),
      )
      .join("");
  }
  const text = typeof value === "boolean" ? (value ? "T" : "F") : String(value).toUpperCase();
  return `${start}${text.padStart(20)}${comment ? ` / ${comment}` : ""}`.padEnd(CARD).slice(0, CARD);
}

const wholeBlocks = (bytes: number) => Math.ceil(bytes / BLOCK) * BLOCK;

function header(cards: Card[]): Buffer {
  const text = `${cards.map(cardText).join("")}END`;
  return Buffer.from(text.padEnd(wholeBlocks(text.length)));
}

/** An empty primary unit and a binary table. Both have the facts, as readers look in one or the other. */
export function fitsBytes(spectrum: Spectrum, facts: Fact[], plan: ObservingPlan): Buffer {
  const rows = spectrum.wavelength.length;
  const columns = [
    { name: "WAVELENGTH", unit: "Angstrom", values: spectrum.wavelength },
    { name: "FLUX", unit: fluxUnit(plan), values: spectrum.flux },
    { name: "CONTINUUM", unit: fluxUnit(plan), values: spectrum.continuum },
  ];
  const table = new Float64Array(wholeBlocks(rows * ROW_BYTES) / 8);
  for (const [column, { values }] of columns.entries()) {
    for (let row = 0; row < rows; row++) table[3 * row + column] = values[row] as number;
  }
  const provenance: Card[] = [
    ["LONGSTRN", "OGIP 1.0"],
    ...facts.map(({ name, card, value, note }): Card => [card ?? name.toUpperCase(), value, note]),
    ["FLUXTYPE", fluxMeaning(plan)],
  ];
  return Buffer.concat([
    header([["SIMPLE", true], ["BITPIX", 8], ["NAXIS", 0], ["EXTEND", true], ...provenance]),
    header([
      ["XTENSION", "BINTABLE"],
      ["BITPIX", 8],
      ["NAXIS", 2],
      ["NAXIS1", ROW_BYTES],
      ["NAXIS2", rows],
      ["PCOUNT", 0],
      ["GCOUNT", 1],
      ["TFIELDS", columns.length],
      ...columns.flatMap(({ name, unit }, i): Card[] => [
        [`TTYPE${i + 1}`, name],
        [`TFORM${i + 1}`, "D"],
        [`TUNIT${i + 1}`, unit],
      ]),
      ["EXTNAME", "SPECTRUM"],
      ...provenance,
    ]),
    Buffer.from(table.buffer).swap64(),
  ]);
}

export const fits = filePerSpectrum(".fits", fitsBytes);
