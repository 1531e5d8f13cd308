import { expect, test } from "@jest/globals";
import { readOutput } from "../../../../engines/tlusty/synspec/read-output.js";
import { airToVacuum } from "../../../../shared/domain/air.js";

const table = (from: number, to: number, value = (at: number): number | string => at) =>
  Array.from(
    { length: 10 * (to - from) + 1 },
    (_, i) => `  ${from + i / 10}  ${value(from + i / 10)}\n`,
  ).join("");
const wanted = { range: [4002.05, 4008] as [number, number], medium: "air" as const, step: 0.1 };
const whole = table(4000, 4010);

function spectrumOf(...args: Parameters<typeof readOutput>) {
  const result = readOutput(...args);
  if ("reason" in result) throw new Error(result.reason);
  return result.spectrum;
}

test("the spectrum runs from end to end as 4πH, with the continuum on its wavelengths", () => {
  const { wavelength, flux, continuum } = spectrumOf(whole, "4000 8000\n4010 8020\n", wanted);
  expect([wavelength[0], wavelength.at(-1)]).toEqual(wanted.range);
  wavelength.forEach((at, i) => {
    expect(flux[i]).toBeCloseTo(4 * Math.PI * at, 6);
    expect(continuum[i]).toBeCloseTo(8 * Math.PI * at, 6);
  });
});

test("repeated and backward wavelengths are dropped", () => {
  const overlapping = table(4000, 4005) + table(4004, 4010);
  expect(spectrumOf(overlapping, whole, wanted)).toEqual(spectrumOf(whole, whole, wanted));
});

test("a line moves to its vacuum wavelength", () => {
  const line = table(4000, 4010, (at) => (at === 4005 ? "1.00000-101" : 1));
  const { wavelength, flux } = spectrumOf(line, whole, { ...wanted, medium: "vacuum" });
  expect(wavelength[flux.indexOf(4 * Math.PI * 1e-101)]).toBe(airToVacuum(4005));
});

test.each([
  ["SYNSPEC wrote no spectrum", "", whole],
  ["spectrum covers only 4000.00–4006.00 Å", table(4000, 4006), whole],
  ["continuum covers only 4003.00–4010.00 Å", whole, table(4003, 4010)],
  ["left out 4004.00–4006.00 Å", table(4000, 4004) + table(4006, 4010), whole],
  ["flux is NaN at 4005.00 Å", table(4000, 4010, (at) => (at === 4005 ? "NaN" : 1)), whole],
  ["flux is -12.5", table(4000, 4010, (at) => (at === 4005 ? -1 : 1)), whole],
])("bad output is a reason: %s", (reason, flux, continuum) => {
  expect(readOutput(flux, continuum, wanted)).toEqual({ reason: expect.stringContaining(reason) });
});
