import type { ChannelRecord, StageSources } from "../shared/domain/records.js";
import type { StageName } from "../shared/domain/stages.js";
import { gridStage } from "./grid/grid-stage.js";
import { modelStage } from "./model/model-stage.js";
import { spectrumStage } from "./spectrum/spectrum-stage.js";
import type { Stage } from "./stage.js";

/** Each stage's function. It takes only the records of its own queue, so two cannot be swapped. */
export type Stages = { [Name in StageName]: Stage<StageSources[Name]> };

export const PIPELINE: Stages = { grid: gridStage, model: modelStage, spectrum: spectrumStage };

/** A stage's function, typed for the queue, which knows a record only by its channel. */
export function stageFunction(stages: Stages, stage: StageName): Stage<ChannelRecord> {
  return stages[stage] as Stage<ChannelRecord>;
}
