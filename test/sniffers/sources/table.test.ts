import { expect, test } from "@jest/globals";
import { Lines } from "../../../sniffers/sources/lines.js";
import { rowsOf } from "../../../sniffers/sources/table.js";

const read = (text, fields = {}) =>
  [...rowsOf(new Lines(Buffer.from(`${text}\n`)), "f", fields)].map(
    (row) => row.params ?? `${row.origin}: ${row.cause}`,
  );
const A = { teff: 30000, logg: 5.25, loghe: -2 };
const B = { teff: 31500.5, logg: 5, loghe: -1.5 };

test.each([
  ["TOPCAT's CSV", 'name,Teff,logg,loghe\n"PG 1, a",30000,5.25,-2.0\n,31500.5,5.0,-1.5'],
  ["TOPCAT's ASCII table", '#  name  Teff logg loghe\n  "PG 1" 30000. 5.25 -2.\n  ""  3.15005E4 5. -1.5'],
  [
    "TOPCAT's text",
    "+--+--+\n| Teff | logg | loghe |\n+--+--+\n| 30000 | 5.25 | -2 |\n| 31500.5 | 5 | -1.5 |\n+--+",
  ],
  ["decimal commas", "Teff (K);log g;log(He/H)\n30.000;5,250;−2\n31.500,5;5;-1,5\n;;"],
  ["quoted commas", 'T_eff,log(g),log n(He)/n(H)\n"30,000","5,25",-2\n"31,500.5",5,"-1,5"'],
  ["a title and units", "teff logg grid\n\nTEFF\tLOGG\tLOGHE\nK\tcm/s2\t\n30000\t5.25\t-2\n31500.5\t5\t-1.5"],
  [
    "blanks and comments",
    "Teff [K]  log g  log He/H [Fe/H]\n# teff logg\n30000 5.25 -2 0\n# 1 2\n31500.5 5 -1.5 0",
  ],
  ["errors beside values", "Teff,e_Teff,logg,logg_err,loghe,logL\n30000,9,5.25,1,-2,1\n31500.5,9,5,1,-1.5,1"],
  ["a cell of two lines", 'note,teff,logg,loghe\n"a\nb",30000,5.25,-2\n5" off,31500.5,5,-1.5'],
  ["two files joined", "teff,logg,loghe\n30000,5.25,-2\nlogg,loghe,teff\n5,-1.5,31500.5"],
  [
    "JSON Lines",
    `${JSON.stringify({ params: A })}\n\n{"Teff": "31500.5", "log_g": 5, "loghe": -1.5, "id": 1}`,
  ],
])("reads %s", (_, text) => {
  expect(read(text)).toEqual([A, B]);
});

test.each([
  ["x,30000,abc,-2", 'logg is "abc"'],
  ["x,30000,,-2", "logg has no value"],
  ["x,30000,5", "loghe has no value"],
  ["x,30000,5,25,-2", "decimal comma"],
  ['"x,30000,5,-2', "quote is not closed"],
  ["#N/A,#N/A,5,-2", "not a number"],
  ["Total,61500.5,10,-3.5", "no star"],
])("the bad row %s is named by its line, and loses no other", (bad, cause) => {
  const rows = read(`name,teff,logg,loghe\na,30000,5.25,-2\n${bad}\n"b",31500.5,5,-1.5`);
  expect(rows).toEqual([A, expect.stringMatching(new RegExp(`^f, line 3: .*${cause}`)), B]);
});

test.each([
  ["30000,5.25", "no line is a header"],
  ["Teff,Teff (K),logg\n1,2,3", "could be teff"],
  ['[{"teff": 30000, "logg": 5}]', "one JSON object on each line"],
])("%j gives no point, and says why", (text, cause) => {
  expect(read(text)).toEqual([expect.stringContaining(cause)]);
});

test("fields name a column, give a constant, or leave an axis out", () => {
  const fields = { teff: "T", loghe: -2, logp: false };
  expect(read("T,Teff,logg,logP\n30000,1,5.25,0.3", fields)).toEqual([A]);
  expect(read('{"fit": {"T": 30000}, "logg": 5.25}', { ...fields, teff: "fit.T" })).toEqual([A]);
});
