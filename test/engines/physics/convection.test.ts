import { expect, test } from "@jest/globals";
import { BOLTZMANN, ELECTRON_MASS, PLANCK } from "../../../engines/physics/constants.js";
import { convectionIn, thermodynamicsOf, whyNotRadiative } from "../../../engines/physics/convection.js";

const adiabaticGradient = (...gas) => thermodynamicsOf(...gas).adiabaticGradient;
const isConvective = (layers) => convectionIn(layers, { teff: 12000, logg: 8, loghe: -1 }).isUnstable;

test("the adiabatic gradient is 2/5 in a neutral gas and 1/4 in radiation", () => {
  expect(adiabaticGradient(2500, 1e6, 0.1)).toBeCloseTo(0.4, 4);
  expect(adiabaticGradient(1e6, 1e3, 0.1)).toBeCloseTo(0.25, 4);
});

test("in ionising hydrogen it follows the closed form of Kippenhahn, Weigert & Weiss, §14.1", () => {
  const [temperature, pressure] = [14000, 1e6];
  const kT = BOLTZMANN * temperature;
  const energy = 2.17871e-11 / kT;
  const saha =
    (((2 * Math.PI * ELECTRON_MASS * kT) / PLANCK ** 2) ** 1.5 * kT * Math.exp(-energy)) / pressure;
  const x = Math.sqrt(saha / (1 + saha));
  const phi = 2.5 + energy;
  const expected = (2 + x * (1 - x) * phi) / (5 + x * (1 - x) * phi ** 2);
  expect(adiabaticGradient(temperature, pressure, 0)).toBeCloseTo(expected, 3);
});

test("a gradient is unstable only where ionisation lowers the adiabatic one, and only in the photosphere", () => {
  const layers = (temperatureK, tauRoss) =>
    [1, 1.1].map((depth) => ({
      massGCm2: 1e-3 * depth,
      tauRoss: tauRoss * depth,
      temperatureK: temperatureK * depth ** 0.25,
      gasPressure: 1e5 * depth,
    }));
  expect(isConvective(layers(11000, 0.5))).toBe(true);
  expect(isConvective(layers(4000, 0.5))).toBe(false);
  expect(isConvective(layers(11000, 50))).toBe(false);
});

/** From TLUSTY 205's radiative LTE model of pure hydrogen at 13,000 K and log g 8. */
const RADIATIVE = [
  { massGCm2: 4.924e-3, tauRoss: 0.2914, temperatureK: 11200, gasPressure: 4.924e5 },
  { massGCm2: 5.815e-3, tauRoss: 0.5002, temperatureK: 12028.1, gasPressure: 5.815e5 },
  { massGCm2: 7.028e-3, tauRoss: 1.134, temperatureK: 14025.8, gasPressure: 7.028e5 },
];

test("convection would carry a fifth of the flux of a white dwarf at 13,000 K, as TLUSTY's own theory has it", () => {
  // With IFMOL=1, which gives TLUSTY the energy of ionisation and adds solar helium, its convective model has 0.17.
  const { fluxShare } = convectionIn(RADIATIVE, { teff: 13000, logg: 8 });
  expect(fluxShare).toBeGreaterThan(0.15);
  expect(fluxShare).toBeLessThan(0.25);
  expect(whyNotRadiative(fluxShare)).toMatch(/carry 2\d% of the flux/);
  expect(whyNotRadiative(0.009)).toBeUndefined();
});
