import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { airToVacuum, vacuumToAir } from "../../shared/domain/air.js";

test.each([
  ["Mg II k", 2796.352, 2795.528],
  ["Hα", 6564.61, 6562.8],
  ["Na D1", 5897.558, 5895.924],
  ["Lα", 1215.67, 1215.67],
])("%s has its published wavelength in air", (_line, vacuum, air) => {
  expect(vacuumToAir(vacuum)).toBeCloseTo(air, 2);
});

test("the conversions rise strictly and undo each other, across 2000 Å too", () => {
  const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
  fc.assert(
    fc.property(fc.oneof(between(100, 1e5), between(1999, 2002)), (vacuum) => {
      expect(airToVacuum(vacuumToAir(vacuum))).toBeCloseTo(vacuum, 7);
      expect(vacuumToAir(vacuum + 1e-4)).toBeGreaterThan(vacuumToAir(vacuum));
    }),
    { seed: 1 },
  );
});
