import type { ObservingPlan } from "../../analysis/observe.js";
import type { Spectrum } from "../../shared/domain/spectrum.js";
import { escaped, type Fact, fluxMeaning } from "../header.js";
import { filePerSpectrum, type SpectrumFileFormat } from "../spectrum-file.js";

// The FITS Standard 4.0: header cards in §4, long strings in §4.2.1.2, binary tables in §7.3.
const BLOCK = 2880;
const CARD = 80;
/** Fits between the quotes of a card, beside the "&" that continues it, and splits no doubled quote. */
const STRING_PIECE = /(?:''|[^']){1,33}/g;
const FLUX_UNIT = "erg s-1 cm-2 Angstrom-1";

type Card = [keyword: string, value: Fact["value"], comment?: string | undefined];

function cardText([keyword, value, comment]: Card): string {
  const start = `${keyword.padEnd(8)}= `;
  if (typeof value === "string") {
    const quoted = escaped(value).replaceAll("'", "''");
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

const cardOf = ({ name, card, value, note }: Fact): Card => [card ?? name.toUpperCase(), value, note];

/**
 * specutils goes by units alone. It takes the first column in a unit of flux or counts for the flux, and any other
 * column in that unit for its uncertainty. So CONTINUUM has no TUNIT, and a normalised flux is repeated as counts.
 */
function columnsOf({ wavelength, flux, continuum }: Spectrum, { normalize }: ObservingPlan) {
  const forSpecutils = {
    name: "SPECUTILS_FLUX",
    values: flux,
    unit: "count",
    comment: "copy of FLUX; no real unit",
  };
  return [
    { name: "WAVELENGTH", values: wavelength, unit: "Angstrom" },
    { name: "FLUX", values: flux, unit: normalize ? undefined : FLUX_UNIT },
    { name: "CONTINUUM", values: continuum, comment: "in the unit of FLUX" },
    ...(normalize ? [forSpecutils] : []),
  ];
}

/** An empty primary unit and a binary table. Both have the facts, as readers look in one or the other. */
function toBytes(spectrum: Spectrum, facts: Fact[], plan: ObservingPlan): Buffer {
  const rows = spectrum.wavelength.length;
  const columns = columnsOf(spectrum, plan);
  const rowBytes = columns.length * Float64Array.BYTES_PER_ELEMENT;
  const table = new Float64Array(wholeBlocks(rows * rowBytes) / Float64Array.BYTES_PER_ELEMENT);
  for (const [column, { values }] of columns.entries()) {
    for (let row = 0; row < rows; row++) table[columns.length * row + column] = values[row] as number;
  }
  const provenance: Card[] = [
    ["LONGSTRN", "OGIP 1.0"],
    ...facts.map(cardOf),
    ["FLUXTYPE", fluxMeaning(plan)],
  ];
  return Buffer.concat([
    header([["SIMPLE", true], ["BITPIX", 8], ["NAXIS", 0], ["EXTEND", true], ...provenance]),
    header([
      ["XTENSION", "BINTABLE"],
      ["BITPIX", 8],
      ["NAXIS", 2],
      ["NAXIS1", rowBytes],
      ["NAXIS2", rows],
      ["PCOUNT", 0],
      ["GCOUNT", 1],
      ["TFIELDS", columns.length],
      ...columns.flatMap(({ name, unit, comment }, i): Card[] => [
        [`TTYPE${i + 1}`, name],
        [`TFORM${i + 1}`, "D"],
        ...(unit ? [[`TUNIT${i + 1}`, unit] satisfies Card] : []),
        ...(comment ? [[`TCOMM${i + 1}`, comment] satisfies Card] : []),
      ]),
      ["EXTNAME", "SPECTRUM"],
      ...provenance,
    ]),
    Buffer.from(table.buffer).swap64(),
  ]);
}

export const fitsFile: SpectrumFileFormat = {
  extension: ".fits",
  mediaType: "application/fits",
  toBytes,
  entryOf: (fact) => cardText(cardOf(fact)),
  // CREATOR is the sixth card.
  beforeCreator: /^SIMPLE {2}=.{391}CREATOR = '/,
};

export const fits = filePerSpectrum(fitsFile);
