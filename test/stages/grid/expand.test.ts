import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { gridSpecSchema } from "../../../shared/domain/grid-spec.js";
import { formatParams, matchesFilter } from "../../../shared/domain/params.js";
import { keywordsFor } from "../../../shared/domain/point-rules.js";
import { axisValues } from "../../../stages/grid/axis-values.js";
import { expand, surveyGrid } from "../../../stages/grid/expand.js";

const grid = (settings) => gridSpecSchema.parse({ name: "g", ...settings });

test("the values of a range are the decimals that one would write, in either direction", () => {
  const whole = (min, max) => fc.integer({ min, max });
  fc.assert(
    fc.property(
      whole(-99999, 99999),
      whole(1, 999),
      whole(0, 40),
      whole(0, 9),
      (first, step, steps, decimals) => {
        const written = (digits) => Number(`${digits}e-${decimals}`);
        const values = Array.from({ length: steps + 1 }, (_, i) => written(first + i * step));
        const [from, to] = [values[0], values[steps]];
        expect(axisValues("logg", { from, to, step: written(step) })).toEqual(values);
        expect(axisValues("logg", { from: to, to: from, step: -written(step) })).toEqual(values);
      },
    ),
    { seed: 2, numRuns: 300 },
  );
});

test("a grid is its product and its listed points, less the exclusions, each once", () => {
  const value = fc.integer({ min: 1, max: 5 });
  const list = fc.array(value, { minLength: 1, maxLength: 5 });
  const condition = fc.oneof(value, list, fc.record({ min: value, max: value }, { requiredKeys: [] }));
  const each = (of) => ({ loghe: of, teff: of, logg: of });
  const settings = fc.record({
    axes: fc.option(fc.record(each(list)), { nil: undefined }),
    points: fc.array(fc.record(each(value)), { maxLength: 12 }),
    exclude: fc.array(fc.record(each(condition), { requiredKeys: ["logg"] }), { maxLength: 3 }),
  });
  fc.assert(
    fc.property(settings, ({ axes, points, exclude }) => {
      const product = (axes?.teff ?? []).flatMap((teff) =>
        axes.logg.flatMap((logg) => axes.loghe.map((loghe) => ({ teff, logg, loghe }))),
      );
      const wanted = [...product, ...points].filter((point) => !exclude.some((f) => matchesFilter(point, f)));
      const spec = grid({ axes, points, exclude });
      const found = [...expand(spec)];
      expect(found.map(({ params }) => formatParams(params)).sort()).toEqual(
        [...new Set(wanted.map(formatParams))].sort(),
      );
      expect(found.every(({ order }) => Number.isFinite(order))).toBe(true);

      const { points: count, bounds } = surveyGrid(spec);
      const teffs = wanted.map(({ teff }) => teff);
      expect(count).toBe(found.length);
      expect(bounds.teff).toEqual(count > 0 ? [Math.min(...teffs), Math.max(...teffs)] : undefined);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("the first point comes before the rest are made", () => {
  const axis = { from: 1, to: 10_000, step: 1 };
  const [first] = expand(grid({ axes: { teff: axis, logg: axis, loghe: axis } }));
  expect(first.params).toEqual({ teff: 1, logg: 1, loghe: 1 });
});

test("the ends of an axis run before its middle", () => {
  const points = [...expand(grid({ axes: { teff: [30000, 40000, 20000], logg: 5 } }))];
  expect(points.sort((a, b) => a.order - b.order).at(-1).params.teff).toBe(30000);
});

test("points are made from coarse to fine", () => {
  const axes = { teff: { from: 20000, to: 28000, step: 1000 }, logg: [5, 5.2, 5.4, 5.6] };
  const levels = [...expand(grid({ axes }))].map(({ order }) => Math.floor(order));
  expect(levels).toHaveLength(36);
  expect(levels).toEqual(levels.toSorted((a, b) => a - b));
});

test("overrides that match lie over the model's keywords, later ones on top", () => {
  const spec = grid({
    model: { keywords: { ND: 70, NITER: 30 } },
    overrides: [
      { where: { teff: { min: 30000 } }, keywords: { NITER: 50, ITEK: 2 } },
      { where: { logg: [5, 6] }, keywords: { NITER: 90 } },
    ],
  });
  expect(keywordsFor(spec, { teff: 30000, logg: 5 })).toEqual({ ND: 70, NITER: 90, ITEK: 2 });
  expect(keywordsFor(spec, { teff: 30000, logg: 5.5 })).toEqual({ ND: 70, NITER: 50, ITEK: 2 });
  expect(keywordsFor(spec, { teff: 20000, logg: 5.5 })).toEqual({ ND: 70, NITER: 30 });
});
