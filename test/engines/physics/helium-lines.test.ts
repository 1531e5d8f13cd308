import { expect, test } from "@jest/globals";
import { HELIUM_LINES } from "../../../engines/physics/helium-lines.js";
import { vacuumToAir } from "../../../shared/domain/air.js";

// The oscillator strengths are those of the He I atom in TLUSTY's distribution, or of Kurucz's list.
test.each([
  ["1 1S", "2 1P", 584.334, 0.2762],
  ["1 1S", "3 1P", 537.03, 0.0734],
  ["2 3S", "2 3P", 10830.3, 0.539],
  ["2 3P", "5 3D", 4026.19, 0.0474],
  ["2 3P", "4 3D", 4471.48, 0.125],
  ["2 1S", "3 1P", 5015.68, 0.1514],
  ["2 3P", "3 3D", 5875.62, 0.609],
  ["2 1P", "3 1D", 6678.15, 0.711],
])("%s – %s lies at %d Å and has f = %d", (lower, upper, air, f) => {
  const lines = HELIUM_LINES.filter((line) => line.lower === lower && line.upper === upper);
  const [strongest] = lines.toSorted((a, b) => b.logGf - a.logGf);
  const weight = lower === "2 3P" ? 9 : (strongest?.lowerWeight ?? 0);
  const gf = lines.reduce((sum, line) => sum + 10 ** line.logGf, 0);
  expect(vacuumToAir(strongest?.wavelength ?? 0)).toBeCloseTo(air, 1);
  expect(Math.abs(gf / weight / f - 1)).toBeLessThan(0.02);
});

test("every line rises in energy and has both damping constants", () => {
  for (const line of HELIUM_LINES) {
    expect(line.wavelength).toBeGreaterThan(500);
    expect(line.wavelength).toBeLessThan(22000);
    expect(Math.min(line.gammaRadiative, line.gammaStark)).toBeGreaterThan(0);
  }
});
