import { expect, test } from "@jest/globals";
import { H_I, HE_I, HE_II } from "../../../engines/lte/atoms.js";
import { starkProfile } from "../../../engines/lte/broadening.js";
import { freeFreeGaunt, hydrogenicCrossSection } from "../../../engines/lte/cross-sections.js";
import { gasAt } from "../../../engines/lte/gas.js";
import { hydrogenicLines } from "../../../engines/lte/hydrogenic-lines.js";
import { neutralHeliumLines } from "../../../engines/lte/neutral-helium-lines.js";
import { starkPattern } from "../../../engines/lte/stark-pattern.js";
import { voigt } from "../../../engines/lte/voigt.js";

const near = (lines, wavelength) =>
  lines.filter((line) => Math.abs(2.99792458e18 / line.hz - wavelength) < 0.05);

/** The area of an even profile, on offsets that grow from `least` by 2% each. */
function area(profile, least, most) {
  let sum = least * profile(least);
  for (let x = least * Math.exp(0.01); x < most; x *= Math.exp(0.02)) sum += 0.02 * x * profile(x);
  return 2 * sum;
}

test.each([
  [1, 2, 0.4162],
  [1, 3, 0.0791],
  [2, 3, 0.6407],
  [2, 4, 0.1193],
  [2, 10, 0.003851],
  [3, 4, 0.8421],
  [4, 5, 1.038],
])("the Stark components of %i → %i add up to the known oscillator strength", (lower, upper, f) => {
  expect(starkPattern(lower, upper).oscillatorStrength / f).toBeCloseTo(1, 3);
});

test("Lyα keeps two thirds of its strength unshifted, and Hβ none", () => {
  expect(starkPattern(1, 2).central).toBeCloseTo(2 / 3, 10);
  expect(starkPattern(1, 2).secondMoment).toBeCloseTo(4 / 3, 10);
  expect(starkPattern(2, 4).central).toBeCloseTo(0, 10);
});

test("the Lyman lines and continuum hold one oscillator in all", () => {
  let sum = 0.78 / 40.5 ** 2; // The lines beyond the 40th, whose strengths are 1.56 / n³.
  for (let upper = 2; upper <= 40; upper++) sum += starkPattern(1, upper).oscillatorStrength;
  for (let x = 0.005; x < 9; x += 0.01) {
    const hz = 3.28984e15 * Math.exp(x);
    sum += (0.01 * hz * hydrogenicCrossSection(1, 1, hz)) / 0.02654;
  }
  expect(sum).toBeCloseTo(1, 2);
});

test("Hα, Lyα and He II 4686 stand at their measured wavelengths", () => {
  expect(near(hydrogenicLines(H_I), 6564.61)).toHaveLength(1);
  expect(near(hydrogenicLines(H_I), 1215.67)).toHaveLength(1);
  expect(near(hydrogenicLines(HE_II), 4687.02)).toHaveLength(1);
});

test("ground states have their known edges and cross-sections", () => {
  const edges = [H_I, HE_I, HE_II].map(({ levels: [ground] }) => [
    Number((2.99792458e18 / ground.edgeHz).toFixed(1)),
    Number((1e18 * ground.crossSection(ground.edgeHz)).toFixed(1)),
  ]);
  expect(edges).toEqual([
    [911.8, 6.3],
    [504.3, 7.4],
    [227.8, 1.6],
  ]);
});

test("the free-free Gaunt factor follows the classical logarithm at radio frequencies", () => {
  const [temperatureK, hz] = [1e4, 1e9];
  const classical = (Math.sqrt(3) / Math.PI) * Math.log((4.955e7 * temperatureK ** 1.5) / hz);
  const gaunt = freeFreeGaunt(Math.cbrt(hz / 3.28984e15), (4.79924e-11 * hz) / temperatureK);
  expect(gaunt / classical).toBeCloseTo(1, 2);
});

test("thin hydrogen is half ionised where Saha's equation says", () => {
  const electrons = 2.41468e15 * 8000 ** 1.5 * Math.exp(-157803.3 / 8000);
  const gas = gasAt(8000, electrons, 0);
  expect(gas.protons / electrons).toBeCloseTo(1, 10);
  expect(gas.densityGCm3 / 1.67353e-24 / electrons).toBeCloseTo(2, 2);
  expect(gas.pressure / (1.380649e-16 * 8000 * electrons)).toBeCloseTo(3, 2);
});

test.each([8000, 20000, 40000, 200000])("at %i K the gas is neutral and has its helium", (temperatureK) => {
  const { protons, heliumIons, alphas, electrons, species } = gasAt(temperatureK, 1e15, 0.3);
  const [hydrogen, helium] = species.map(({ populations }) => populations.reduce((a, b) => a + b));
  expect((protons + heliumIons + 2 * alphas) / electrons).toBeCloseTo(1, 10);
  expect((helium + heliumIons + alphas) / (hydrogen + protons)).toBeCloseTo(0.3, 10);
});

test("the Voigt profile has unit area, and ends in a Gaussian and a Lorentzian", () => {
  for (const lorentz of [1e-3, 0.3, 3, 30]) {
    expect(area((x) => voigt(x, 1, lorentz), 1e-3, 1e7)).toBeCloseTo(1, 2);
  }
  expect(voigt(2, 1, 0) / (Math.exp(-4) / Math.sqrt(Math.PI))).toBeCloseTo(1, 3);
  expect(voigt(3, 1e-3, 2) / (2 / (13 * Math.PI))).toBeCloseTo(1, 5);
  expect(voigt(0, 1, 1) * Math.sqrt(Math.PI)).toBeCloseTo(Math.E * 0.157299, 4); // e erfc(1)
});

test("the ions' wing of Hβ falls as Δν^−2.5 and grows with their density", () => {
  const [line] = near(hydrogenicLines(H_I), 4862.68);
  const ionsAlone = { ...line.broadening(), naturalHz: 0, impactsIn: () => () => 0 };
  const wing = (electrons, offsetHz) => {
    const gas = gasAt(20000, electrons, 0);
    return starkProfile(ionsAlone, gas, gas.species[0].microfield, 1e9)(offsetHz);
  };
  expect(wing(1e12, 1e12) / wing(1e12, 4e12) / 32).toBeCloseTo(1, 1);
  expect(wing(1e13, 2e12) / wing(1e12, 2e12) / 10).toBeCloseTo(1, 1);
});

test("He I 4471 lends strength to its forbidden components as the density rises, and loses none", () => {
  const lines = neutralHeliumLines();
  const areas = (electrons) => {
    const gas = gasAt(20000, electrons, 1);
    return [4472.74, 4471.26, 4518.68].map((wavelength) =>
      area(
        starkProfile(near(lines, wavelength)[0].broadening(), gas, gas.species[1].microfield, 2e10),
        1e7,
        1e16,
      ),
    );
  };
  const [thin, dense] = [areas(1e12), areas(1e15)];
  expect(thin[1]).toBeLessThan(0.01);
  expect(dense[1]).toBeGreaterThan(20 * thin[1]);
  for (const shares of [thin, dense]) expect(shares.reduce((a, b) => a + b)).toBeCloseTo(1, 1);
});
