import { expect, test } from "@jest/globals";
import { HOTTEST_FOR_TABLE, heliumTableUpTo } from "../../../../engines/tlusty/synspec/helium-table.js";
import { electronsAbove } from "../../../../engines/tlusty/synspec/layers.js";

/** Flat profiles 2 Å wide, spelt as the distribution's table spells its numbers. */
function line(wavelength: string, densities: string[]) {
  const row = (offset: string) => `${offset.padStart(10)}  0.50E 00 50.00E-02500.00E-03  5.00E-01   \n`;
  const heading = (ne: string) => ` line no. 1   He I  ${wavelength}    table no. 1  ne = ${ne}   nwl=  2`;
  return densities.map((ne) => `\n${heading(ne)}\n\n${row("-1.00")}${row("1.00")}`).join("");
}
const TABLE = line("4471.500", ["3.0E+15", "1.0E+16"]) + line("4921.930", ["1.0E+16", "3.0E+16"]);

/** By the columns of SYNSPEC's formats. */
function read(text = "") {
  const rows = text.split("\n");
  return [0, 5, 10, 15].map((at) => ({
    electrons: Number(rows[at + 1]?.slice(49, 57)),
    count: Number(rows[at + 1]?.slice(64, 67)),
    halfWidth: Number(rows[at + 4]?.slice(0, 10)),
    heights: [10, 20, 30, 40].map((column) => Number(rows[at + 4]?.slice(column, column + 10))),
  }));
}

test("a table that reaches the density is left alone", () => {
  expect(heliumTableUpTo(TABLE, 1e16)).toBeUndefined();
});

test("4471 Å goes on with the shape of 4922 Å, and gives up its thinnest", () => {
  const profiles = read(heliumTableUpTo(TABLE, 2e16));
  expect(profiles.map(({ electrons }) => electrons)).toEqual([1e16, 3e16, 1e16, 3e16]);
  expect(profiles.map(({ halfWidth }) => halfWidth)).toEqual([1, expect.closeTo(0.669, 3), 1, 1]);
});

test("beyond all tables a profile widens as the ⅔ power of the density, and keeps its area", () => {
  const profiles = read(heliumTableUpTo(TABLE, 2e17));
  expect(profiles[3]).toMatchObject({ electrons: 3e17, halfWidth: expect.closeTo(10 ** (2 / 3), 2) });
  for (const { count, halfWidth, heights } of profiles) {
    expect(count).toBe(2);
    for (const height of heights) expect(2 * halfWidth * height).toBeCloseTo(1, 2);
  }
});

test.each([
  [45000, 1e15],
  [60000, 1e16],
  [30000, 0],
])("at Teff %d the table must reach %d, the deepest layer below Teff that uses it", (teff, electrons) => {
  const values = Float64Array.of(55000, 1e14, 40000, 1e15, 49000, 1e16, 58000, 1e17);
  const atmosphere = { mass: Float64Array.of(1, 2, 3, 4), columns: 2, values };
  expect(electronsAbove(atmosphere, Math.min(teff, HOTTEST_FOR_TABLE))).toBe(electrons);
});
