import { beforeAll, describe, expect, test } from "@jest/globals";
import type { Preparation } from "../../../../engines/engine.js";
import { engine } from "../../../../engines/tlusty/engine.js";
import {
  formatAtmosphere,
  parseAtmosphere,
  reshapeAtmosphere,
} from "../../../../engines/tlusty/input/atmosphere-file.js";
import type { SynspecSettings } from "../../../../engines/tlusty/synspec/settings.js";
import type { Spectrum } from "../../../../shared/domain/spectrum.js";
import { contextOf, lteModel, prepare, type Setup } from "./harness.js";

const tlusty = process.env.TLUSTY ?? "";
type Request = Awaited<ReturnType<typeof lteModel>>;
const IN_LTE = { chain: [{ name: "lte", lte: true, lines: false }] };

/** In air. `change` may alter the recipe's settings. */
async function spectrumOf(
  request: Request,
  asked: object,
  setup?: Setup,
  change?: (settings: SynspecSettings) => void,
) {
  const recipe = structuredClone(
    (await prepare(tlusty, { medium: "air", ...asked }, setup)).spectrum as Preparation,
  );
  change?.(recipe.settings.synspec as SynspecSettings);
  const result = await engine.synthesize(request, contextOf(recipe));
  if ("reason" in result) throw new Error(result.reason);
  return result.spectrum;
}

const uncorrected = (settings: SynspecSettings) => {
  Object.assign(settings, { corrections: [], satellitesByModel: false });
};

/** The equivalent width in Å, within `reach` of a wavelength. */
function width({ wavelength, flux, continuum }: Spectrum, centre: number, reach: number) {
  const depth = (i: number) => 1 - (flux[i] as number) / (continuum[i] as number);
  const inside = (x: number) => Math.min(Math.max(x, centre - reach), centre + reach);
  return wavelength
    .subarray(1)
    .reduce(
      (sum, x, i) => sum + ((depth(i) + depth(i + 1)) / 2) * (inside(x) - inside(wavelength[i] as number)),
      0,
    );
}

const meanDepth = (spectrum: Spectrum, centre: number, reach: number) =>
  width(spectrum, centre, reach) / (2 * reach);

describe.each([
  ["cut", [14, 6, 11]],
  ["whole", [24, 42, 32]],
])("with %s atoms", (_atoms, [helium, nitrogen2, nitrogen3]) => {
  const input = `30000 5.5\nF F\n''\n100\n7\n2 0 0\n2 0.1 0\n${"0 0 0\n".repeat(4)}2 1e-4 0
    1 0 9 0 0 0 ' H 1' 'data/h1.dat'\n1 1 1 1 0 0 ' H 2' ' '
    2 0 ${helium} 0 0 0 'He 1' 'data/he1.dat'\n2 1 14 0 0 0 'He 2' 'data/he2.dat'\n2 2 1 1 0 0 'He 3' ' '
    7 1 ${nitrogen2} 0 0 0 ' N 2' 'data/n2_32+10lev.dat'\n7 2 ${nitrogen3} 0 0 0 ' N 3' 'data/n3.dat'
    7 3 1 1 0 0 ' N 4' ' '\n`;
  const lines = `399.4997 7.01 0.21 149187.8 1 174212.0 2 0 0 0
    404.1310 7.01 0.85 186652.5 4 211390.3 5 0 0 0
    409.7355 7.02 -0.06 221302.2 0.5 245701.3 1.5 0 0 0
    567.9558 7.01 0.25 149076.5 2 166678.6 3 0 0 0\n`;
  const setup = { files: { "my.5": input, lines }, model: { template: "my.5" } };
  const asked = { range: [3950, 7300], linelist: "lines", step: 0.07 };
  let request: Request;
  let lte: Spectrum;
  beforeAll(async () => {
    request = await lteModel(tlusty, { teff: 30000, logg: 5.5 }, setup);
    lte = await spectrumOf(request, asked, { ...setup, model: { ...setup.model, ...IN_LTE } });
  });

  test("LTE populations, taken as those of an NLTE model, give every line its LTE strength", async () => {
    const spectrum = await spectrumOf(request, asked, setup);
    for (const centre of [3964.7, 3995, 4041.3, 4097.4, 4471.5, 4713.2, 5679.6, 5875.6, 7065.2, 7281.4])
      expect([centre, width(spectrum, centre, 0.7) / width(lte, centre, 0.7)]).toEqual([
        centre,
        expect.closeTo(1, 1.5),
      ]);
  });

  test("the model without its populations has the same spectrum", async () => {
    const given = parseAtmosphere(request.atmosphere);
    const atmosphere = formatAtmosphere(reshapeAtmosphere(given, given.mass.length, 3));
    const { flux } = await spectrumOf({ ...request, atmosphere }, asked, setup);
    expect(flux).toHaveLength(lte.flux.length);
    expect(Math.max(...flux.map((value, i) => Math.abs(value / (lte.flux[i] as number) - 1)))).toBeLessThan(
      0.005,
    );
  });
});

describe("in a B star", () => {
  let request: Request;
  beforeAll(async () => {
    request = await lteModel(tlusty, { teff: 18000, logg: 4, loghe: -1 });
  });

  test.each([
    [7065.2, 6],
    [7281.4, 7],
    [3964.7, 19],
    [12784.9, 20],
  ])("He I %d Å responds to the population of its upper level, the %dth", async (centre, level) => {
    const model = parseAtmosphere(request.atmosphere);
    const column = 3 + 17 + level - 1;
    const values = model.values.map((value, i) => (i % model.columns === column ? 1.1 * value : value));
    const asked = { range: [centre - 5, centre + 5] };
    const before = await spectrumOf(request, asked);
    const after = await spectrumOf({ ...request, atmosphere: formatAtmosphere({ ...model, values }) }, asked);
    expect(meanDepth(before, centre, 0.2) - meanDepth(after, centre, 0.2)).toBeGreaterThan(0.02);
  });

  test("He I 3872 and 3927 Å are shallower than 4009 Å, which precedes them in their series", async () => {
    const spectrum = await spectrumOf(request, { range: [3860, 4020] });
    const [at3872 = 0, at3927 = 0, at4009 = 0] = [3871.8, 3926.5, 4009.3].map(
      (centre) =>
        meanDepth(spectrum, centre, 0.1) -
        (meanDepth(spectrum, centre - 3, 0.1) + meanDepth(spectrum, centre + 3, 0.1)) / 2,
    );
    expect([0 < at3872, at3872 < at3927, at3927 < at4009]).toEqual([true, true, true]);
  });
});

test("a late B star has its weak He I lines", async () => {
  const request = await lteModel(tlusty, { teff: 11500, logg: 4, loghe: -1 });
  const spectrum = await spectrumOf(request, { range: [4430, 4445] });
  expect(meanDepth(spectrum, 4437.55, 0.1) - meanDepth(spectrum, 4440, 0.1)).toBeGreaterThan(0.005);
});

describe("in a helium-rich subdwarf", () => {
  let request: Request;
  beforeAll(async () => {
    request = await lteModel(tlusty, { teff: 45000, logg: 5.8, loghe: 2 });
  });

  test("the wings of He II 2733 Å have no steps", async () => {
    const { flux } = await spectrumOf(request, { range: [2736, 2760] });
    expect(Math.max(...flux.map((value, i) => Math.abs(value / (flux[i - 1] ?? value) - 1)))).toBeLessThan(
      0.005,
    );
  });

  test("He II 18636 Å is there", async () => {
    expect(meanDepth(await spectrumOf(request, { range: [18600, 18660] }), 18636.3, 1)).toBeGreaterThan(0.05);
  });

  test("finer sampling, a lower threshold and another standard depth move no equivalent width by 1%", async () => {
    const asked = { range: [3800, 5000] };
    const usual = await spectrumOf(request, asked);
    const refined = await spectrumOf(request, asked, {}, (settings) => {
      settings.step /= 2;
      Object.assign(settings.controls, { threshold: 1e-9, standardDepth: 55, cutoff: 1600 });
    });
    for (const centre of [3820, 3889, 4026, 4100, 4340, 4388, 4471, 4542, 4686, 4713, 4860, 4922])
      expect(Math.abs(width(refined, centre, 10) / width(usual, centre, 10) - 1)).toBeLessThan(0.01);
  });
});

test("in a hot white dwarf the He II blend at Hγ gains the third that lay beyond SYNSPEC's table", async () => {
  const request = await lteModel(tlusty, { teff: 60000, logg: 8, loghe: 1 });
  const asked = { range: [4260, 4420], step: 0.3 };
  const before = width(await spectrumOf(request, asked, {}, uncorrected), 4340, 75);
  expect(width(await spectrumOf(request, asked), 4340, 75) / before).toBeCloseTo(1.35, 1);
});

test("a DA of 20,000 K has the satellite of Lyman α near 1400 Å", async () => {
  const setup = { model: { atoms: "h" } };
  const request = await lteModel(tlusty, { teff: 20000, logg: 8 }, setup);
  const spectrum = await spectrumOf(request, { range: [1350, 1450], step: 0.3 }, setup);
  expect(meanDepth(spectrum, 1392, 3)).toBeGreaterThan(meanDepth(spectrum, 1365, 3) + 0.01);
});
