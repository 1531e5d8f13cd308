import { expect, test } from "@jest/globals";
import { eddingtonGamma, whyBeyondEddington } from "../../../engines/physics/eddington.js";

test("pure hydrogen with the Sun's mass and radius reaches the limit at 1.26e38 erg/s", () => {
  const luminosity = 4 * Math.PI * 6.957e10 ** 2 * 5.670374e-5 * 5772 ** 4;
  const gamma = eddingtonGamma({ teff: 5772, logg: 4.438, loghe: -12 });
  expect(luminosity / gamma / 1.257e38).toBeCloseTo(1, 2);
});

test("helium or metals halve the electrons in a gram", () => {
  const hydrogen = eddingtonGamma({ teff: 40000, logg: 4, loghe: -12 });
  expect(eddingtonGamma({ teff: 40000, logg: 4, loghe: 6 }) / hydrogen).toBeCloseTo(0.5, 1);
  expect(eddingtonGamma({ teff: 40000, logg: 4, loghe: -12, logc: 6 }) / hydrogen).toBeCloseTo(0.5, 1);
});

test("a point beyond the limit is told the gravity that it needs", () => {
  expect(whyBeyondEddington({ teff: 45000, logg: 3, loghe: -1 })).toMatch(/Eddington limit.*above 3\.43/);
  expect(whyBeyondEddington({ teff: 45000, logg: 3.43, loghe: -1 })).toBeUndefined();
});
