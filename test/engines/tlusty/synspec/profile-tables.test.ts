import { expect, test } from "@jest/globals";
import {
  extendedIonizedHeliumTable,
  parseIonizedHeliumTable,
} from "../../../../engines/tlusty/synspec/ionized-helium-table.js";
import { lineFormingElectrons } from "../../../../engines/tlusty/synspec/layers.js";
import { satelliteWeight, weightedSatellites } from "../../../../engines/tlusty/synspec/satellites.js";

const OFFSETS = [0, ...Array.from({ length: 34 }, (_, i) => Number((10 ** (i / 6 - 3)).toPrecision(4)))];
const DENSITIES = [10.5, 11.5, 12, 12.5, 13, 13.5, 14, 14.5, 15, 16];

/** log10 of a profile with Holtsmark's wing, whose width is 5 Å at 10¹⁶ electrons/cm³. */
function stark(logElectrons: number, offset: number) {
  const width = 5 * 10 ** ((2 / 3) * (logElectrons - 16));
  return -12 - Math.log10(width * (1 + (offset / width) ** 2.5));
}

const TABLE = [
  "\n\n HEII      HE2 4      HE210      0\n",
  `35 ${OFFSETS.join(" ")}`,
  " T   2     4.000       4.301",
  ` E  10 ${DENSITIES.join(" ")}\n`,
  ...DENSITIES.flatMap((log) => [log, log]).map(
    (log) => `\n${OFFSETS.map((x) => stark(log, x).toFixed(3)).join(" ")}`,
  ),
].join("\n");

test("the He II table goes on to 10¹⁸ electrons/cm³ as the Stark effect does, within SYNSPEC's arrays", () => {
  const [line] = parseIonizedHeliumTable(extendedIonizedHeliumTable(TABLE));
  const { offsets = [], densities = [] } = line ?? {};
  expect(densities.map(({ logElectrons }) => logElectrons)).toEqual([
    10.5,
    ...DENSITIES.slice(3),
    16.15,
    17,
    18,
  ]);
  expect(offsets).toHaveLength(36);
  for (const { logElectrons, profiles } of densities.slice(-2)) {
    const errors = offsets.map((offset, i) =>
      Math.abs((profiles[1]?.[i] ?? 0) - stark(logElectrons, offset)),
    );
    expect(Math.max(...errors)).toBeLessThan(0.05);
  }
});

test("the satellites count in full for a cool white dwarf, not at all for a hot one or a subdwarf, and fade between", () => {
  const weight = (teff: number, logg: number) => satelliteWeight({ teff, logg });
  expect([weight(20540, 7.9), weight(33301, 7.87), weight(20000, 6.2)]).toEqual([1, 0, 0]);
  const weights = Array.from({ length: 101 }, (_, i) => weight(24000 + 100 * i, 8));
  expect(Math.max(...weights.map((value, i) => Math.abs(value - (weights[i - 1] ?? 1))))).toBeLessThan(0.03);
});

test("a weighted table of satellites keeps its heading and wavelengths", () => {
  const [heading, row] = weightedSatellites("1 18 17 0.1 0.2\n 0.12E+04 0.2E+01 4 0 8 1\n", 0.5).split("\n");
  expect([heading, row?.split(" ").map(Number)]).toEqual(["1 18 17 0.1 0.2", [1200, 1, 2, 0, 4, 0.5]]);
});

test.each([
  ["between two layers", 45000 / 0.85, 10 ** 15.5],
  ["at the coolest layer, if all are hotter", 30000, 1e15],
])("weak lines form %s", (_where, teff, electrons) => {
  const values = Float64Array.of(55000, 1e14, 40000, 1e15, 50000, 1e16, 58000, 1e17);
  const atmosphere = { mass: Float64Array.of(1, 2, 3, 4), columns: 2, values };
  expect(lineFormingElectrons(atmosphere, teff) / electrons).toBeCloseTo(1, 6);
});
