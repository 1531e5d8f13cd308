import type { Document } from "mongodb";
import type { Store } from "../shared/db/store.js";
import type { ChannelRecord, StageSources, StoredOutcome } from "../shared/domain/records.js";
import type { StageName } from "../shared/domain/stages.js";
import type { StoreResults } from "../shared/queue/publish.js";
import { gridStore } from "./grid/store.js";
import { modelStore } from "./model/store.js";
import type { StageStore } from "./results.js";
import { spectrumStore } from "./spectrum/store.js";

export type StageStores = { [Name in StageName]: StageStore<StageSources[Name]> };

const STORES: StageStores = { grid: gridStore, model: modelStore, spectrum: spectrumStore };

/** A stage's store, typed for the queue, which knows a record only by its channel. */
function stageStore(stage: StageName): StageStore<ChannelRecord> {
  return STORES[stage] as StageStore<ChannelRecord>;
}

/** What the queue calls to publish a stage's outcomes. */
export function resultsOf(store: Store, stage: StageName): StoreResults {
  return (successes) => stageStore(stage).storeResults(store, successes);
}

/** What is wrong with an outcome that claims success, as "field: cause"; undefined if nothing is. */
export function whyMalformed(stage: StageName, outcome: StoredOutcome): string | undefined {
  if (outcome.failure) return undefined;
  const [issue] = stageStore(stage).successSchema.safeParse(outcome).error?.issues ?? [];
  return issue && [issue.path.join("."), issue.message].filter(Boolean).join(": ");
}

/** What is wrong with a stored model or spectrum; undefined if nothing is. */
export function whyResultMalformed(stage: StageName, result: Document): string | undefined {
  const { recipe, node, cpu_s, files } = result;
  return whyMalformed(stage, { recipe, node, cpu_s, files, data: dataOf(stage, result) });
}

/** The `data` of the outcome that made a stored result. */
export function dataOf(stage: StageName, result: Document): Document {
  const fields = stageStore(stage).dataFields.filter((field) => field in result);
  return Object.fromEntries(fields.map((field) => [field, result[field]]));
}
