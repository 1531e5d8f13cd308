import { expect, test } from "@jest/globals";
import { differences, LIMITS, measure } from "../../../bench/lte-measures.js";
import { engineAt, modelAndSpectrum } from "../../../bench/lte-runs.js";
import { formatAtmosphere, parseAtmosphere } from "../../../engines/tlusty/input/atmosphere-file.js";
import { structureOf } from "../../../engines/tlusty/solve/shapes.js";

const point = { teff: 35000, logg: 4, loghe: -1 };

test("TLUSTY converges from the engine's model", async () => {
  const { model } = await modelAndSpectrum("lte", point);
  const { verdict, history } = await (await engineAt("tlusty", point)).model({}, model.atmosphere);
  expect(verdict).toEqual({ converged: true });
  expect(history.length).toBeLessThan(10);
});

test("SYNSPEC makes the same spectrum of the engine's model", async () => {
  const { model, spectrum } = await modelAndSpectrum("lte", point);
  const structure = formatAtmosphere(structureOf(parseAtmosphere(model.atmosphere)));
  const theirs = await (await engineAt("tlusty", point)).spectrum(structure);
  const found = differences(
    measure(model.diagnostics, spectrum),
    measure(model.diagnostics, theirs.spectrum),
  );
  expect(Object.keys(found)).toEqual(Object.keys(LIMITS));
  for (const [quantity, difference] of Object.entries(found))
    expect(Math.abs(difference)).toBeLessThan(LIMITS[quantity]);
});
