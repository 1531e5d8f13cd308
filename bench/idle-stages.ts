import { ModelFile } from "../shared/domain/model-result.js";
import { SpectrumFile } from "../shared/domain/records.js";
import { PIPELINE, type Stages } from "../stages/pipeline.js";
import { EMPTY_MODEL } from "../test/support/outcomes.js";

/** An outcome must name its file, but none is stored. */
function giving(data: Record<string, unknown>, name: string) {
  const files = [{ name, id: "0".repeat(24), length: 24, sha256: "0".repeat(64) }];
  return async () => ({ data, cpu_s: 0, files });
}

/** The real expansion, then stages that do no work. */
export const IDLE_STAGES: Stages = {
  grid: PIPELINE.grid,
  model: giving(EMPTY_MODEL, ModelFile.Atmosphere),
  spectrum: giving({ range: [4000, 5000], medium: "air", samples: 1 }, SpectrumFile.Spectrum),
};
