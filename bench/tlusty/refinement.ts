import { modelSettingsSchema } from "../../engines/tlusty/input/model-settings.js";
import type { Keywords } from "../../shared/domain/grid-spec.js";
import { formatParams } from "../../shared/domain/params.js";
import type { BenchGrid, BenchPoint } from "./grid.js";
import { replay } from "./replay.js";
import { largestWidthChange, spectrumOf } from "./spectra.js";

type Refinement = { keywords?: Keywords; frequencies?: number };

const REFINEMENTS: Record<string, Refinement> = {
  "NFREAD=1000": { frequencies: 1000 },
  "wider frequency limits": { keywords: { FRLMIN: 1e12, FRCMIN: 5e11, CNU1: 9, NFTAIL: 41 } },
};

/** Computes each point with one numerical choice refined at a time. More depths need a TLUSTY that holds them. */
export async function refinement(grid: BenchGrid, points: BenchPoint[], depths?: number): Promise<void> {
  const refinements = {
    ...REFINEMENTS,
    ...(depths && {
      [`ND=${depths}`]: { keywords: { ND: depths } },
      "wider depth limits": { keywords: { ND: 80, TAUFIR: 1e-8, TAULAS: 750 } },
    }),
  };
  for (const point of points) {
    const usual = await spectrumWith(grid, point, {});
    console.log(`  ${formatParams(point.coords)}${usual ? "" : ": no model"}`);
    for (const [name, choice] of usual ? Object.entries(refinements) : []) {
      const refined = await spectrumWith(grid, point, choice);
      const change = usual && refined && largestWidthChange(usual, refined);
      console.log(
        `    ${name.padEnd(24)}${change ? `${(100 * change.share).toFixed(2)}% in ${change.where}` : "no model"}`,
      );
    }
  }
}

async function spectrumWith(grid: BenchGrid, point: BenchPoint, { keywords, frequencies }: Refinement) {
  const settings = modelSettingsSchema.parse(grid.context.settings);
  settings.deck.frequencies = frequencies ?? settings.deck.frequencies;
  const refined = { ...point, keywords: { ...point.keywords, ...keywords } };
  const [model] = (await replay({ ...grid, context: { ...grid.context, settings } }, [refined], 1)).models;
  return model && spectrumOf(grid, model);
}
