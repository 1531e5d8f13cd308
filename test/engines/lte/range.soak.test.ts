import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { engineAt } from "../../../bench/lte-runs.js";
import { eddingtonGamma } from "../../../engines/physics/eddington.js";

const between = (least, most) =>
  fc.integer({ min: 0, max: 1e4 }).map((i) => least + ((most - least) * i) / 1e4);
const anywhere = fc.record({ teff: between(15000, 80000), logg: between(3.5, 8.5), loghe: between(-5, 2) });
const heliumRich = fc.record({
  teff: between(15000, 55000),
  logg: between(3.5, 8.5),
  loghe: between(0.5, 2),
});
const nearTheLimit = fc.tuple(anywhere, between(-3, -0.5)).map(([point, margin]) => ({
  ...point,
  logg: Math.log10(eddingtonGamma({ ...point, logg: 0 })) + 10 ** margin,
}));

test("every point in the range has a converged model and a positive spectrum", async () => {
  const points = fc
    .oneof(anywhere, heliumRich, nearTheLimit)
    .filter((point) => point.logg >= 3.5 && eddingtonGamma(point) < 1);
  const converges = fc.asyncProperty(points, async (point) => {
    const engine = await engineAt("lte", point, { range: [4670, 4700] });
    const { verdict, atmosphere } = await engine.model();
    expect(verdict).toEqual({ converged: true });
    expect((await engine.spectrum(atmosphere)).spectrum.flux.every((flux) => flux > 0)).toBe(true);
  });
  await fc.assert(converges, { seed: 1, numRuns: 1000 });
}, 1_200_000);
