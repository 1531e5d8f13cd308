import { describe, expect, test } from "@jest/globals";
import { withOwnLevels } from "../../../../engines/tlusty/synspec/line-levels.js";
import { type ListedLine, listedLine } from "../../../../engines/tlusty/synspec/line-list.js";
import { parseRecord } from "../../../../engines/tlusty/synspec/line-record.js";
import { formatSuperlevels, type ModelAtom } from "../../../../engines/tlusty/synspec/model-atoms.js";
import { heliumLines, withHeliumWidth } from "../../../../engines/tlusty/synspec/own-helium-lines.js";
import { helium, iron, nitrogen } from "./made-atoms.js";

const TEFF = 30_000;
/** log10 of the Boltzmann factor of 1,000 cm⁻¹ at 0.85 Teff. */
const PER_THOUSAND = -0.0245;
type State = [energy: number, j: number];

const lineOf = (species: string, first: State, second: State, continuation?: string[]) =>
  listedLine([1e7 / Math.abs(second[0] - first[0]), species, 0, ...first, ...second, 0, 0, 0], continuation);
const rewritten = (atom: ModelAtom, line: ListedLine) => parseRecord(withOwnLevels([atom], TEFF)(line));
const ours = (wavelength: number) => heliumLines([wavelength - 1, wavelength + 1], [], true)[0] as ListedLine;

/** The levels that SYNSPEC gives a line of a light metal: those named, or else the nearest in energy. */
function levelsInSynspec(atom: ModelAtom, line: ListedLine) {
  const { levels, lower, upper } = rewritten(atom, line);
  if (levels[0]) return levels;
  const energies = atom.levels.filter(({ index }) => index).map(({ energy }) => energy);
  const [before = 0, last = 0] = energies.slice(-2);
  return [lower, upper].map(({ energy }) => {
    const distances = energies.map((other) => Math.abs(other - energy));
    return energy > last + (last - before) / 2 ? 0 : distances.indexOf(Math.min(...distances)) + 1;
  });
}

describe("He I", () => {
  test.each([
    [7065, [4, 6]],
    [7281, [5, 7]],
    [3965, [3, 11]],
    [4026, [4, 12]],
    [4388, [5, 13]],
    [12785, [8, 12]],
    [12790, [9, 13]],
    [3820, [4, 14]],
    [4009, [5, 0]],
  ])("%d Å names the levels %j", (wavelength, levels) => {
    expect(rewritten(helium(), ours(wavelength)).levels).toEqual(levels);
  });

  test("a cut atom gives a line Planck's source function, or LTE if it lacks the lower level too", () => {
    expect(rewritten(helium(6), ours(7281)).levels).toEqual([5, 5]);
    expect(withOwnLevels([helium(6)], TEFF)(ours(12785))).toBe(ours(12785).text);
  });

  test("a user's line gets its levels too, and keeps its Stark widths", () => {
    const line = lineOf("2.00", [169_087.9, 0], [183_236.9, 1], "1 2 3 4 0 0 -1".split(" "));
    expect(rewritten(helium(), line)).toMatchObject({ levels: [4, 6], widths: [1, 2, 3, 4], profile: -1 });
  });

  test("only 3872 and 3927 Å get their Stark width as a radiative one", () => {
    const widthOf = (at: number) => parseRecord(withHeliumWidth(ours(at), 1e14).text).logRadiative;
    expect(widthOf(3926.5)).toBeCloseTo(14 + parseRecord(ours(3926.5).text).logStark, 2);
    expect(widthOf(3871.8)).toBeGreaterThan(12);
    expect(widthOf(4009)).toBe(parseRecord(ours(4009).text).logRadiative);
  });
});

describe("N II", () => {
  const at3995 = lineOf("7.01", [149_187.8, 1], [174_212, 2]);
  const at5680 = lineOf("7.01", [149_076.5, 2], [166_678.6, 3]);
  const at4041 = lineOf("7.01", [186_652.5, 4], [211_390.3, 5]);

  test("a line whose nearest levels are its own is passed on as it is", () => {
    expect(withOwnLevels([nitrogen()], TEFF)(at3995)).toBe(at3995.text);
  });

  test("5680 Å starts from the triplet, although the singlet is nearer, and keeps its energy and strength", () => {
    expect(levelsInSynspec(nitrogen(), at5680)).toEqual([3, 5]);
    const { lower, upper, logGf } = rewritten(nitrogen(), at5680);
    expect([upper.energy - lower.energy, logGf]).toEqual([expect.closeTo(17_602.1, 2), 0]);
  });

  test("a moved line keeps the Stark width that SYNSPEC estimates from its true energy", () => {
    const nSquared = (4 * 109_679) / (238_652 - 166_678.6);
    expect(rewritten(nitrogen(), at5680).logStark).toBeCloseTo(Math.log10(1e-8 * nSquared ** 2.5), 3);
  });

  test("4041 Å starts from its term in the whole atom, and is in LTE in a cut one", () => {
    expect(levelsInSynspec(nitrogen(), at4041)[0]).toBe(7);
    expect(levelsInSynspec(nitrogen(2), at4041)).toEqual([0, 0]);
  });

  test("a line from just above a cut is in LTE, at its own strength", () => {
    expect(levelsInSynspec(nitrogen(3), at3995)).toEqual([0, 0]);
    const { lower, logGf } = rewritten(nitrogen(3), at3995);
    expect(logGf + (PER_THOUSAND * (lower.energy - 149_187.8)) / 1000).toBeCloseTo(0, 2);
  });

  test("a line whose upper level is cut has equal energies, for which SYNSPEC takes Planck's function", () => {
    expect(levelsInSynspec(nitrogen(5), at3995)).toEqual([4, 4]);
    const { lower, upper } = rewritten(nitrogen(5), at3995);
    expect(upper.energy).toBe(lower.energy);
  });

  test("a state that the atom skips gets the Boltzmann factor from the nearest level", () => {
    const quintet = lineOf("7.01", [46_785, 2], [146_785, 3]);
    expect(levelsInSynspec(nitrogen(), quintet)).toEqual([1, 1]);
    expect(rewritten(nitrogen(), quintet).logGf).toBeCloseTo(46.785 * PER_THOUSAND, 2);
  });

  test("no more lines name their levels than SYNSPEC can hold", () => {
    const textOf = withOwnLevels([nitrogen()], TEFF);
    const farFromItsSuperlevel = lineOf("7.01", [149_187.8, 1], [216_000, 2]);
    const all = Array.from({ length: 3000 }, () => parseRecord(textOf(farFromItsSuperlevel)).levels);
    expect(all[0]).toEqual([4, 9]);
    expect(all.filter(([lower]) => lower).length).toBeLessThan(1500);
  });

  test.each([
    ["names its levels", lineOf("7.01", [149_076.5, 2], [166_678.6, 3], "0 0 0 0 2 7 0".split(" "))],
    ["asks for approximate NLTE", lineOf("7.01", [149_076.5, 2], [166_678.6, -3])],
    ["is of an ion without levels", lineOf("7.02", [149_076.5, 2], [166_678.6, 3])],
  ])("a line that %s is left alone", (_what, line) => {
    expect(withOwnLevels([nitrogen()], TEFF)(line)).toBe(line.text);
  });
});

describe("iron", () => {
  test("fort.13 has the atom's energy bands, as far as the model has their superlevels", () => {
    const words = (atoms: ModelAtom[]) => formatSuperlevels(atoms)?.trim().split(/\s+/).map(Number);
    expect(words([nitrogen(), iron()])).toEqual([1, 26, 2, 3, 2000, 50000, 110000, 2, 90000, 130000]);
    expect(words([iron(3)])).toEqual([1, 26, 2, 2, 2000, 50000, 1, 90000]);
    expect(words([nitrogen()])).toBeUndefined();
  });

  test("a line gets its Boltzmann factor within the superlevel of its lower state's parity", () => {
    const fromEven = rewritten(iron(), lineOf("26.02", [88_000, 2], [128_000, 3]));
    const fromOdd = rewritten(iron(), lineOf("26.02", [108_000, 2], [88_000, 3]));
    expect(fromEven.logGf).toBeCloseTo(-12 * PER_THOUSAND, 2);
    expect(fromOdd).toMatchObject({ logGf: expect.closeTo(3 * PER_THOUSAND, 2), isLowerFirst: false });
  });
});
