import type { AnyBulkWriteOperation } from "mongodb";
import { type Committed, OUTPUTS } from "../../stages/outputs.js";
import type { Store } from "../db/store.js";
import { Channel, type ChannelRecord } from "../domain/records.js";
import type { StageName } from "../domain/stages.js";
import { groupBy } from "../runtime/batches.js";
import { hintOf, holding, sourceOf } from "./channel.js";
import { firstState } from "./reopen.js";

/** Publishes the outcomes that these records carry. */
export function publishOutcomes(store: Store, stage: StageName, records: ChannelRecord[]): Promise<void> {
  const committed = records.flatMap((record) => {
    const { outcome, committed_at: at } = record._ch001_claim ?? {};
    return outcome && at ? { record, outcome, at } : [];
  });
  return publishCommitted(store, stage, committed);
}

/**
 * Stores the result of each committed outcome, then closes its source's channel. A result inherits from its source,
 * so the closing is conditional on the source being unchanged; if a submission came between, it is done again.
 */
export async function publishCommitted(
  store: Store,
  stage: StageName,
  committed: Committed[],
): Promise<void> {
  if (committed.length === 0) return;
  const source = sourceOf(store, stage);
  await OUTPUTS[stage].store(
    store,
    committed.filter(({ outcome }) => !outcome.failure),
  );
  const { matchedCount } = await source.bulkWrite(closings(committed), { ordered: false });
  const next = new Set(committed.flatMap(({ record }) => OUTPUTS[stage].rings(record)));
  store.streams.notifier.notify(`ready:${stage}`, ...next, "progress");
  if (matchedCount < committed.length) {
    store.streams.notifier.notify("patrol"); // If a source was deleted, the patrol removes its result.
    await publishOutcomes(
      store,
      stage,
      await source.find(holding(committed.map(({ record }) => hintOf(record)))).toArray(),
    );
  }
}

function closings(committed: Committed[]): AnyBulkWriteOperation<ChannelRecord>[] {
  const stateOf = ({ record, outcome }: Committed) => {
    if (outcome.recipe !== record.next_recipe) return firstState(record.next_recipe);
    return outcome.failure ? Channel.Failed : Channel.Done;
  };
  // Successes differ in nothing that is written here, so one update closes many.
  const groups = groupBy(committed, (item) => {
    const { _id, revision, _is_enable } = item.record;
    return item.outcome.failure ? _id : `${revision} ${_is_enable} ${stateOf(item)}`;
  });
  return [...groups.values()].map((group) => {
    const { record, outcome } = group[0];
    const { data, cpu_s, files, failure } = outcome;
    const state = stateOf(group[0]);
    return {
      updateMany: {
        filter: {
          ...holding(group.map((item) => hintOf(item.record))),
          revision: record.revision,
          _is_enable: record._is_enable,
        },
        update: {
          $set: {
            _ch001: state,
            ...(failure && { _ch001_progress: { data, cpu_s, files } }),
            ...(state === Channel.Failed && { _ch001_failure: failure }),
          },
          $unset: { _ch001_claim: "", _ch001_after: "", ...(!failure && { _ch001_progress: "" }) },
          $inc: { _ch001_cnt: state === Channel.Ready ? 0 : 1 },
        },
      },
    };
  });
}
