import type { Document } from "mongodb";
import type { Store } from "../shared/db/store.js";
import type { ChannelRecord, FileRef, PointRecord } from "../shared/domain/records.js";
import { STAGE_COLLECTIONS, type StageName } from "../shared/domain/stages.js";
import { progressOf } from "../shared/queue/channel.js";
import { type Commit, commitOutcomes } from "../shared/queue/commit.js";
import { claimRefOf } from "../shared/queue/queue.js";
import { dataOf, resultsOf, whyResultMalformed } from "./stores.js";

/** Commits, for each started record whose key any grid has computed, that result. Returns the records left to do. */
export async function reuseResults(
  store: Store,
  stage: StageName,
  records: ChannelRecord[],
): Promise<ChannelRecord[]> {
  if (stage === "grid" || records.length === 0) return records;
  const keys = (records as PointRecord[]).map(({ key }) => key);
  const results = new Map<string | undefined, Document & { files: FileRef[] }>();
  const found = store.db
    .collection(STAGE_COLLECTIONS[stage].output)
    .find<Document & { files: FileRef[] }>({ key: { $in: keys }, reusable: { $ne: false } });
  for await (const result of found) if (!whyResultMalformed(stage, result)) results.set(result.key, result);

  const commits: Commit[] = [];
  const left = records.filter((record, i) => {
    const result = results.get(keys[i]);
    if (!result || !record.next_recipe) return true;
    commits.push({
      ...claimRefOf(record),
      outcome: {
        recipe: record.next_recipe,
        node: result.node,
        cpu_s: progressOf(record)?.cpu_s ?? 0,
        files: result.files,
        data: { ...dataOf(stage, result), reused_from: result.reused_from ?? result.grid },
      },
    });
    return false;
  });
  // A commit that fails is left to the patrol, which publishes or releases it.
  if (commits.length > 0) await commitOutcomes(store.queues[stage], commits, resultsOf(store, stage));
  return left;
}
