import { expect, test } from "@jest/globals";
import { planck } from "../../../engines/lte/continuum.js";
import { quadratureFor } from "../../../engines/lte/frequencies.js";
import { RadiativeBalance } from "../../../engines/lte/radiative-balance.js";
import { Transfer } from "../../../engines/lte/transfer.js";

const tau = Float64Array.from({ length: 140 }, (_, d) => 10 ** (-6 + (9 * d) / 139));
const slab = (source, absorbed = 1) => ({
  absorption: tau.map(() => absorbed),
  extinction: tau.map(() => 1),
  planck: tau.map(source),
});

test("a source function linear in depth gives the Eddington–Barbier flux", () => {
  const flux = new Transfer(tau).solve(slab((depth) => 1 + 3 * depth));
  expect((4 * flux) / (1 + 3 * (2 / 3))).toBeCloseTo(1, 2);
});

test.each([0.1, 1e-3])(
  "an isothermal gas that absorbs a share %d obeys the √ε law at its surface",
  (share) => {
    const transfer = new Transfer(tau);
    transfer.solve(slab(() => 1, share));
    expect((share + (1 - share) * transfer.j[0]) / Math.sqrt(share)).toBeCloseTo(1, 2);
  },
);

test("a layer that is opaque above the first depth shines as a black body", () => {
  const opaque = tau.map(() => 1e9);
  const flux = new Transfer(tau).solve({ absorption: opaque, extinction: opaque, planck: tau.map(() => 1) });
  expect(4 * flux).toBeCloseTo(1, 6);
});

test("the temperature correction finds Hopf's grey atmosphere from an isothermal one", () => {
  const nudge = 1e-5;
  let temperatures = tau.map(() => 1);
  for (let iteration = 0; iteration < 30; iteration++) {
    const balance = new RadiativeBalance(tau);
    const grey = (factor) => slab((_, d) => (factor * temperatures[d]) ** 4);
    balance.add(1, grey(1), grey(Math.exp(nudge)), nudge);
    const change = balance.correction(1 / 4);
    temperatures = temperatures.map((value, d) => value * Math.exp(Math.max(-0.2, Math.min(0.2, change[d]))));
  }
  const hopf = (d) => temperatures[d] ** 4 / 0.75 - tau[d];
  expect(hopf(0)).toBeCloseTo(1 / Math.sqrt(3), 2);
  expect(hopf(tau.findIndex((depth) => depth > 1))).toBeCloseTo(0.6985, 2);
  expect(hopf(tau.findIndex((depth) => depth > 10))).toBeCloseTo(0.7104, 2);
});

test.each([15000, 35000, 80000])(
  "the frequencies for %i K integrate the Planck function to σT⁴/π",
  (teff) => {
    const { photons, weights } = quadratureFor(teff);
    for (const kelvin of [0.6 * teff, teff, 3.6 * teff]) {
      const terms = weights.map(
        (weight, i) => weight * planck(photons[i].hz, Math.exp((-4.799243e-11 * photons[i].hz) / kelvin)),
      );
      expect((Math.PI * terms.reduce((a, b) => a + b)) / (5.670374e-5 * kelvin ** 4)).toBeCloseTo(1, 3);
    }
  },
);
