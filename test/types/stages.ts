// Checked by `npm run typecheck`: each line fails that check if the swap under it compiles.
import { gridStore } from "../../stages/grid/store.js";
import { modelStore } from "../../stages/model/store.js";
import { PIPELINE, type Stages } from "../../stages/pipeline.js";
import { spectrumStore } from "../../stages/spectrum/store.js";
import type { StageStores } from "../../stages/stores.js";

const { grid, model, spectrum } = PIPELINE;

export const swappedFunctions: Partial<Stages>[] = [
  // @ts-expect-error
  { grid: model },
  // @ts-expect-error
  { model: grid },
  // @ts-expect-error
  { model: spectrum },
  // @ts-expect-error
  { spectrum: model },
];

export const swappedStores: Partial<StageStores>[] = [
  // @ts-expect-error
  { model: gridStore },
  // @ts-expect-error
  { model: spectrumStore },
  // @ts-expect-error
  { spectrum: modelStore },
];
