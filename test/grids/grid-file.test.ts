import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { stringify } from "yaml";
import { parseGridFile } from "../../grids/file/grid-file.js";
import { gridSpecSchema } from "../../shared/domain/grid-spec.js";
import { InputError, SettingError } from "../../shared/runtime/errors.js";

const CLEAN = `name: sdb
engine: tlusty
axes:
  teff: {from: 28000, to: 30000, step: 2000}
  logg: [5.2, 5.4]
  loghe: -2
model:
  keywords: {ND: 70}
spectrum:
  range: [3800, 6800]
`;
const read = (text) => parseGridFile(text, "g.yaml").spec;
const edited = (from, to) => CLEAN.replace(from, to);

describe("a file as people type it reads like a clean one", () => {
  test.each([
    ["a byte order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
    ["CR alone", CLEAN.replaceAll("\n", "\r")],
    ["tabs throughout", CLEAN.replaceAll("  ", "\t")],
    ["no-break spaces", CLEAN.replaceAll(" ", "\u00A0")],
    [
      "capitals in keys and choices",
      edited("teff", "Teff").replace("loghe", "logHe").replace("tlusty", "TLUSTY"),
    ],
    ["a keyword in lower case", edited("ND", "nd")],
    ["exponents", edited("30000", "3e4").replace("28000", "2.8D4")],
    ["a quoted number", edited("5.4", '"5.4"')],
    ["a typeset minus", edited("-2", "−2")],
    ["no space in a list", edited("5.2, 5.4", "5.2,5.4").replace("3800, ", "3800,")],
    ["a heading with nothing under it", `${CLEAN}exclude:\n#  - {teff: 28000}\n`],
    ["a merge key", edited("from: 28000", "<<: {from: 28000, to: 1}")],
  ])("%s", (_, text) => {
    expect(read(text)).toEqual(read(CLEAN));
  });

  test("minus zero is zero", () => {
    expect(read(edited("-2", "-0.0")).axes.loghe).toBe(0);
  });

  test.each(["1.10", "007", "true", "HD 4539 (He-poor) / Å $x"])("the name %s stays as typed", (name) => {
    expect(read(edited("sdb", () => name)).name).toBe(name);
  });

  test.each(["[4,5]", "[4,5,6]", "[6,5,4]"])("%s is a list of whole numbers", (list) => {
    expect(read(edited("[5.2, 5.4]", list)).axes.logg).toEqual(JSON.parse(list));
  });

  test("a grid to be filled from outside says so", () => {
    expect(read("name: fed\npoints: []").points).toEqual([]);
    expect(() => read("name: fed\npoints:")).toThrow('give "axes:" or "points:"');
  });
});

describe("a mistake gives its file, line and cause", () => {
  const withPoint = (point) => `${CLEAN}points:\n  - {teff: 3e4, logg: 5, loghe: 0}\n  - ${point}\n`;
  test.each([
    [1, 'nearest known key is "name"', edited("name", "nmae")],
    [4, 'nearest known key is "teff"', edited("teff", "tef")],
    [6, 'nearest known key is "loghe"', edited("loghe", "he")],
    [4, 'nearest known key is "to"', edited("to:", "max:")],
    [10, 'nearest known key is "range"', edited("range", "rnage")],
    [13, 'nearest known key is "logg"', withPoint("{teff: 3e4, log_g: 5, loghe: 0}")],
    [6, 'indent it under "axes:"', edited("  loghe", "loghe")],
    [2, "expected tlusty or lte", edited("tlusty", "atlas")],
    [3, '"logg" is missing', edited("  logg: [5.2, 5.4]\n", "")],
    [4, '"step" is missing', edited(", step: 2000", "")],
    [4, "cannot be 0", edited("step: 2000", "step: 0")],
    [4, 'swap "from" and "to"', edited("30000", "20000")],
    [4, "end at 28000 or 31000", edited("step: 2000", "step: 3000")],
    [4, "more than 9 decimals", edited("step: 2000", "step: 0.30000000000000004")],
    [4, "an axis may have 1,000,000", edited("step: 2000", "step: 1e-6")],
    [4, "temperature in K", edited("28000", "28")],
    [6, "hydrogen is 0 and not 12", edited("-2", "10.93")],
    [6, "found NaN", edited("-2", ".nan")],
    [6, "found nothing", edited("-2", "")],
    [5, "found an empty list", edited("5.2, 5.4", "")],
    [6, "decimals with a point", edited("-2", "-1,5")],
    [6, "decimals with a point", edited("-2", "[-1,5]")],
    [5, "decimals with a point", edited("5.2, 5.4", "5,2, 5,4")],
    [5, "decimals with a point", edited("5.2, 5.4", "5,2,5,4")],
    [5, "decimals with a point", edited("5.2, 5.4", "5,4")],
    [4, "thousands with no comma", edited("28000", "28,000")],
    [4, "a colon and a space", edited("step: ", "step:")],
    [6, "given twice", edited("loghe", "LOGG")],
    [8, "given twice", edited("ND: 70", "ND: 70, nd: 50")],
    [5, "tabs and spaces", edited("  logg", "\tlogg")],
    [10, "shorter wavelength first", edited("3800, 6800", "6800, 3800")],
    [10, "two wavelengths", edited("[3800, 6800]", "3800-6800")],
    [9, '"atoms" or "template"', edited("keywords: {ND: 70}", "atoms: hhe\n  template: my.5")],
    [13, "the same axes", withPoint("{teff: 3e4, logg: 5}")],
    [11, "no such axis", `${CLEAN}exclude: [{logc: -4}]`],
    [11, "match every point", `${CLEAN}exclude: [{}]`],
    [
      11,
      "min 6 is above max 5",
      `${CLEAN}overrides: [{where: {logg: {min: 6, max: 5}}, keywords: {ND: 50}}]`,
    ],
    [11, "a file holds one grid", `${CLEAN}---\nname: other`],
    [1, "printable", edited("sdb", '"a\\e[2Jb"')],
    [1, "at most 100 characters", edited("sdb", "x".repeat(101))],
    [1, "a grid file holds keys", ""],
    [6, "cannot be a key", edited("loghe", "__proto__")],
    [5, "no complete &self", edited("[5.2, 5.4]", "&self [*self]")],
  ])("line %i: %s (%#)", (line, cause, text) => {
    expect(() => read(text)).toThrow(new RegExp(`^g\\.yaml, line ${line}: [^\\n]*$`));
    expect(() => read(text)).toThrow(cause);
  });

  test("mistakes of form are all reported, in the order of the file", () => {
    expect(() => read(`priority: high\n${edited("5.4", "5.4.1")}`)).toThrow(
      /^g.yaml, line 1: priority: .*\ng.yaml, line 6: axes.logg\[1\]: .*"5.4.1"$/,
    );
  });

  test("a mistake that an engine finds gets the line of its setting, or of the nearest above it", () => {
    const { explain } = parseGridFile(edited("ND", "nd"), "g.yaml");
    expect(explain(new SettingError(["model", "keywords", "ND"], "too many")).message).toBe(
      "g.yaml, line 8: model.keywords.ND: too many",
    );
    expect(explain(new SettingError(["model", "atoms"], "absent")).message).toMatch("line 7");
  });
});

describe("limits", () => {
  test("ten million points pass, and more are refused", () => {
    const grid = (last) =>
      `name: big\naxes: {teff: {from: 10001, to: ${last}, step: 1}, logg: {from: 5.001, to: 6, step: 0.001}}`;
    expect(read(grid(20000)).name).toBe("big");
    expect(() => read(grid(20001))).toThrow(
      "10,001,000 points (10,001 teff × 1,000 logg) are past the limit",
    );
  });

  test("aliases that multiply are refused", () => {
    const levels = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]`);
    expect(() => read(`a0: &a0 x\n${levels.join("\n")}`)).toThrow("aliases stand for too much text");
  });

  test.each([
    ["too long", `${CLEAN}#${"x".repeat(2 ** 21)}`, "2 MiB"],
    ["too dense", `points: [${"1,".repeat(400_000)}]`, "200,000 keys and values"],
    ["too deep", `name: ${"[".repeat(50)}${"]".repeat(50)}`, "nested this deep"],
    ["in UTF-16", Buffer.from(CLEAN, "utf16le").toString(), "Save it as UTF-8"],
  ])("a file that is %s is refused", (_, text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });
});

test("a damaged file gives a line and a cause, or a grid that survives being stored", () => {
  const scrap = fc.string({ unit: fc.constantFrom(...' \n\t:,-[]{}&*!?"#|<.e019aN'), maxLength: 4 });
  fc.assert(
    fc.property(fc.nat(CLEAN.length), fc.nat(12), scrap, (at, cut, insert) => {
      let spec;
      try {
        spec = read(CLEAN.slice(0, at) + insert + CLEAN.slice(at + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toMatch(/^g\.yaml, line \d+: \S/);
        return;
      }
      expect(gridSpecSchema.parse(JSON.parse(JSON.stringify(spec)))).toEqual(spec);
      expect(read(stringify(spec))).toEqual(spec);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
