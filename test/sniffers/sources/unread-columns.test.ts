import { expect, test } from "@jest/globals";
import { Lines } from "../../../sniffers/sources/lines.js";
import { rowsOf } from "../../../sniffers/sources/table.js";
import { UnreadColumns } from "../../../sniffers/sources/unread-columns.js";

const question = (text, fields = {}) =>
  new UnreadColumns(["loghe", "vturb"], fields).question(
    rowsOf(new Lines(Buffer.from(`${text}\n`)), "f", fields),
  )?.cause;

test.each([
  "log_He_H",
  "He abundance",
  "lognHe",
  "He/H",
  "log y",
  "star_He",
  "[He/H]",
  "microturbulence",
  "ξ",
])("numbers under the heading %s raise a question that names it", (heading) => {
  expect(question(`teff,logg,${heading}\n30000,5,-2`)).toContain(`fields: {loghe: "${heading}"}`);
});

test.each([
  ["a limit", "teff,logg,He\n30000,5,<-3", {}, '"He"'],
  ["a value with its error", "teff,logg,He\n30000,5,-2.1±0.2", {}, '"He"'],
  ["a value with its unit", "teff,logg,xi\n30000,5,5 km/s", {}, '"xi"'],
  ["a second unread axis", "teff,logg,He,xi\n30000,5,-2,5", { loghe: "He" }, 'fields: {vturb: "xi"}'],
  ["a column beside one that is no axis", "teff,logg,logP,He\n30000,5,1,-2", { logp: false }, '"He"'],
  ["a nested field", '{"teff": 30000, "logg": 5, "fit": {"loghe": -2}}', {}, '"fit.loghe"'],
  [
    "rows that differ only in a word",
    "teff,logg,He\n30000,5,rich\n30000,5,poor",
    {},
    "differs from f, line 2",
  ],
])("%s raises a question", (_, text, fields, words) => {
  expect(question(text, fields)).toContain(words);
});

test.each([
  [
    "names, positions and errors",
    ",name,source_id,RAJ2000,Dec,teff,e_Teff,logg,logg_err\n0,1,2,3,4,30000,9,5,1",
    {},
  ],
  [
    "two stars with the same parameters",
    "star,class,teff,logg\na,sdB,30000,5\nb,sdB,30000,5\nc,sdO,45000,5",
    {},
  ],
  ["other numbers, once an axis is set to false", "teff,logg,He\n30000,5,-2\n30000,5,-1", { loghe: false }],
  ["other numbers, when no axis takes its default", "teff,logg,loghe,Vmag\n30000,5,-2,12", { vturb: 0 }],
  ["a column that fields overrides", "T,Teff,logg,loghe\n30000,1,5,-1", { teff: "T", loghe: -2 }],
])("%s raise none", (_, text, fields) => {
  expect(question(text, fields)).toBeUndefined();
});
