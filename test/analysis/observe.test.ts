import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { planObservation } from "../../analysis/observe.js";
import { rowText, tableText } from "../../export/number-text.js";
import { gaussianLine, largestError, madeSpectrum, observed } from "./made-spectra.js";

const C = 299792.458;
const FWHM_PER_SIGMA = 2.3548200450309493;

describe("broadening", () => {
  test.each([
    [{ fwhm: 0.1 }, 0.1],
    [{ fwhm: 2 }, 2],
    [{ resolution: 2000 }, 2.5],
    [{ resolution: 50000 }, 0.1],
  ])("%j adds its variance to a Gaussian line", (options, fwhm) => {
    const sigma = Math.hypot(0.1, fwhm / FWHM_PER_SIGMA);
    const spectrum = madeSpectrum([4980, 5020], 0.002, gaussianLine(5000.013, 0.1, 0.2));
    const expected = gaussianLine(5000.013, sigma, 0.2);
    expect(largestError(observed(spectrum, options), expected)).toBeLessThan(2e-3 * (1 - expected(5000.013)));
  });

  test("a resolving power gives widths in proportion to the wavelength", () => {
    const lines = (sigmaAt) => (w) =>
      gaussianLine(2000, sigmaAt(2000), 0.3)(w) * gaussianLine(8000, sigmaAt(8000), 0.3)(w);
    const result = observed(
      madeSpectrum(
        [1900, 8100],
        0.02,
        lines(() => 0.3),
      ),
      { resolution: 3000 },
    );
    expect(
      largestError(
        result,
        lines((w) => Math.hypot(0.3, w / 3000 / FWHM_PER_SIGMA)),
      ),
    ).toBeLessThan(5e-4);
  });

  test.each([0, 0.6, 1])("rotation gives a sharp line Gray's profile for limb darkening %d", (e) => {
    const half = (5000 * 200) / C;
    const profile = (w) => {
      const rest = Math.max(0, 1 - ((w - 5000) / half) ** 2);
      return (2 * (1 - e) * Math.sqrt(rest) + (Math.PI / 2) * e * rest) / (Math.PI * half * (1 - e / 3));
    };
    const spectrum = madeSpectrum([4985, 5015], 0.002, gaussianLine(5000, 0.01, 0.02));
    const range = [5000 - 0.85 * half, 5000 + 0.85 * half];
    const result = observed(spectrum, { vsini: 200, limb_darkening: e, range });
    expect(largestError(result, (w) => 1 - 0.02 * profile(w))).toBeLessThan(0.01 * 0.02 * profile(5000));
  });

  test("any broadening and step keep a line's equivalent width and centre, and add their variances", () => {
    const spectrum = madeSpectrum([4950, 5050], 0.01, gaussianLine(5000, 0.1, 0.2));
    const instrument = fc.oneof(
      fc.record({ fwhm: fc.integer({ min: 0, max: 40 }).map((n) => n / 10) }),
      fc.record({ resolution: fc.integer({ min: 1000, max: 100000 }) }),
    );
    const check = (vsini, options) => {
      const { wavelength, flux } = observed(spectrum, { vsini, ...options, step: 0.02 });
      const moment = (n) => flux.reduce((sum, f, i) => sum + (1 - f) * 0.02 * (wavelength[i] - 5000) ** n, 0);
      const fwhm = options.fwhm ?? 5000 / options.resolution;
      const variance = 0.1 ** 2 + (fwhm / FWHM_PER_SIGMA) ** 2 + 0.225 * ((5000 * vsini) / C) ** 2;
      expect(moment(0)).toBeCloseTo(0.2, 5);
      expect(moment(1) / 0.2).toBeCloseTo(0, 2);
      expect(Math.abs(moment(2) / 0.2 / variance - 1)).toBeLessThan(0.01);
    };
    fc.assert(fc.property(fc.integer({ min: 0, max: 400 }), instrument, check), { seed: 1, numRuns: 40 });
  });

  test.each([
    [{ fwhm: 1.5, step: 0.3 }, 0.02],
    [{ fwhm: 1.5, step: 0.3 }, 0.5],
    [{ fwhm: 0.2, step: 0.05 }, 0.02],
    [{ resolution: 5000, step: 0.5 }, 0.1],
  ])("%j gives a black line of σ = %d Å its mean in each pixel, to 0.05%%", (options, own) => {
    const width = own * Math.sqrt(2 * Math.PI);
    const broad = gaussianLine(5000.013, Math.hypot(own, (options.fwhm ?? 1) / FWHM_PER_SIGMA), width);
    const offsets = Array.from({ length: 100 }, (_, i) => ((i - 49.5) / 100) * options.step);
    const result = observed(madeSpectrum([4990, 5010], 0.001, gaussianLine(5000.013, own, width)), options);
    expect(largestError(result, (w) => offsets.reduce((sum, d) => sum + broad(w + d), 0) / 100)).toBeLessThan(
      5e-4,
    );
  });

  test("a steep edge never rings below its floor", () => {
    const edge = (w) => (w < 912 ? 1e-8 : 1);
    const { flux, continuum } = observed(madeSpectrum([900, 925], 0.01, edge, edge), {
      vsini: 150,
      fwhm: 0.1,
    });
    expect(Math.min(...flux)).toBeGreaterThan(0.999e-8);
    expect(continuum).toEqual(flux);
  });

  test("the ends that lack light from outside are cut off, unless the range asks for them", () => {
    const stored = { range: [4000, 5000], medium: "vacuum", samples: 1000 };
    const asked = { vsini: 300, limb_darkening: 0.6, normalize: false };
    expect(planObservation(asked, stored)).toMatchObject({
      range: [expect.closeTo(4004, 1), expect.closeTo(4995, 1)],
      padded: false,
    });
    expect(planObservation({ ...asked, range: [4000, 5000] }, stored).padded).toBe(true);
  });

  test("light from outside the range is carried into it", () => {
    const spectrum = madeSpectrum([4950, 5050], 0.01, gaussianLine(5000, 0.1, 0.2));
    const result = observed(spectrum, { fwhm: 4, range: [5001, 5010] });
    expect(largestError(result, gaussianLine(5000, Math.hypot(0.1, 4 / FWHM_PER_SIGMA), 0.2))).toBeLessThan(
      1e-4,
    );
  });
});

describe("sampling", () => {
  const spectrum = madeSpectrum(
    [4900, 5100],
    0.01,
    (w) => w * gaussianLine(5000.4, 0.05, 0.1)(w),
    (w) => w,
  );

  test("with no options the spectrum is the stored one", () => {
    expect(observed(spectrum, {})).toEqual(spectrum);
  });

  test.each([{ step: 2 }, { step: 0.003 }, { log_step: 120 }])(
    "%j conserves the flux of a narrow line",
    (options) => {
      const { wavelength: w, flux, continuum } = observed(spectrum, { ...options, range: [4990, 5010] });
      let lost = 0;
      for (let i = 1; i < w.length - 1; i++) lost += ((continuum[i] - flux[i]) * (w[i + 1] - w[i - 1])) / 2;
      expect(lost / 5000.4).toBeCloseTo(0.1, 4);
    },
  );

  test("steps are even, and reach both ends of the range", () => {
    const linear = observed(spectrum, { step: 0.1, range: [4950, 5050] }).wavelength;
    expect([linear.length, linear[0], linear.at(-1)]).toEqual([1001, 4950, 5050]);
    const log = observed(spectrum, { log_step: 10 }).wavelength;
    expect(C * Math.log(log.at(-1) / log.at(-2))).toBeCloseTo(10, 8);
  });

  test("a normalised spectrum in air has its line 1.39 Å bluer, on a continuum of one", () => {
    const result = observed(spectrum, { medium: "air", normalize: true });
    expect(largestError(result, gaussianLine(5000.4 - 1.3949, 0.05, 0.1))).toBeLessThan(5e-3);
    expect(new Set(result.continuum)).toEqual(new Set([1]));
  });

  test.each([
    [{ range: [4000, 5000] }, /cover 4900\.\.5100 Å in vacuum/],
    [{ range: [4900, 5100], medium: "air" }, /cover 4898\.64\.\.5098\.57 Å in air/],
    [{ step: 500 }, /wider than the range/],
    [{ step: 1e-6 }, /more than 20,000,000 samples/],
    [{ fwhm: 200 }, /wider than the stored range/],
  ])("%j is refused", (options, message) => {
    expect(() => observed(spectrum, options)).toThrow(message);
  });
});

test("numbers are written to seven digits, and wavelengths to six decimals", () => {
  const value = fc.oneof(
    fc.double({ noNaN: true, min: -1e300, max: 1e300 }),
    fc.double({ min: 1e-9, max: 1e12, noNaN: true }),
  );
  const check = (values) => {
    const read = rowText(Float64Array.from(values)).toString().split(" ").map(Number);
    for (const [i, wanted] of values.entries()) {
      expect(Math.abs(read[i] - wanted)).toBeLessThanOrEqual(5.001e-7 * Math.abs(wanted));
    }
  };
  fc.assert(fc.property(fc.array(value, { minLength: 1 }), check), { seed: 1 });
  const [wavelength, flux, continuum] = [
    [999.9999996, 4471.5],
    [9.9999999e7, 0],
    [1, 0.05],
  ].map((v) => Float64Array.from(v));
  expect(tableText({ wavelength, flux, continuum }).toString()).toBe(
    "1000.000000 1.000000e+08 1.000000e+00\n4471.500000 0.000000e+0 5.000000e-02\n",
  );
});
