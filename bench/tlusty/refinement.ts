import { modelSettingsSchema } from "../../engines/tlusty/input/model-settings.js";
import { synspecSettingsSchema } from "../../engines/tlusty/synspec/settings.js";
import type { Keywords } from "../../shared/domain/grid-spec.js";
import { formatParams } from "../../shared/domain/params.js";
import type { BenchGrid, BenchModel, BenchPoint } from "./grid.js";
import { replay } from "./replay.js";
import { largestWidthChange, spectrumOf } from "./spectra.js";

type Refinement = { keywords?: Keywords; frequencies?: number; onOwnDepths?: boolean };

const REFINEMENTS: Record<string, Refinement> = {
  "NFREAD=3000": { frequencies: 3000 },
  "wider frequency limits": { keywords: { FRLMIN: 1e12, FRCMIN: 5e11, CNU1: 9, NFTAIL: 41 } },
};

/** The steps stay as wide as those of 70 depths. SYNSPEC would have room to halve fewer of them, so it halves none. */
const WIDER_DEPTHS: Refinement = { keywords: { ND: 80, TAUFIR: 1e-8, TAULAS: 750 }, onOwnDepths: true };

/** Computes each point with one numerical choice refined at a time. More depths need a TLUSTY that holds them. */
export async function refinement(grid: BenchGrid, points: BenchPoint[], depths?: number): Promise<void> {
  const refinements: Record<string, Refinement> = {
    ...REFINEMENTS,
    ...(depths && { "wider depth limits": WIDER_DEPTHS, [`ND=${depths}`]: { keywords: { ND: depths } } }),
  };
  for (const point of points) {
    const model = await modelWith(grid, point, {}, []);
    console.log(`  ${formatParams(point.coords)}${model ? "" : ": no model"}`);
    if (!model) continue;
    const usual = await spectrumOf(grid, model);
    for (const [name, choice] of Object.entries(refinements)) {
      const refined = await modelWith(grid, point, choice, [model]);
      const plain = choice.onOwnDepths && withoutFinerDepths(grid);
      const before = plain ? await spectrumOf(plain, model) : usual;
      const change = refined && largestWidthChange(before, await spectrumOf(plain || grid, refined));
      console.log(
        `    ${name.padEnd(24)}${change ? `${(100 * change.share).toFixed(2)}% in ${change.where}` : "no model"}`,
      );
    }
  }
}

function withoutFinerDepths(grid: BenchGrid): BenchGrid {
  const { settings } = grid.spectrumContext;
  const synspec = synspecSettingsSchema.parse(settings.synspec);
  synspec.corrections = synspec.corrections.filter((name) => name !== "depths");
  return { ...grid, spectrumContext: { ...grid.spectrumContext, settings: { ...settings, synspec } } };
}

async function modelWith(
  grid: BenchGrid,
  point: BenchPoint,
  { keywords, frequencies }: Refinement,
  seeds: BenchModel[],
) {
  const settings = modelSettingsSchema.parse(grid.context.settings);
  for (const part of [settings.deck, settings.heliumRich])
    if (part && frequencies) part.frequencies = frequencies;
  const refined = { ...point, keywords: { ...point.keywords, ...keywords } };
  return (await replay({ ...grid, context: { ...grid.context, settings } }, [refined], 1, { seeds }))
    .models[0];
}
