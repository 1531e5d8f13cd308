import type { Store } from "../../shared/db/store.js";
import type { ChannelRecord, GridRecord } from "../../shared/domain/records.js";
import { POINT_COLLECTIONS } from "../../shared/domain/stages.js";
import { BATCH, idsOf, inBatches } from "../../shared/runtime/batches.js";

/** Disables the records of earlier revisions. Sources go first, so a result that is being published is disabled too. */
export async function retireReplaced(
  store: Store,
  { _id: grid, revision, first_revision }: GridRecord,
): Promise<void> {
  if (revision === first_revision) return;
  for (const name of POINT_COLLECTIONS) {
    const output = store.db.collection<ChannelRecord>(name);
    // Filtered here, because a server that skips millions of current records would miss the deadline.
    const enabled = output.find({ grid, _is_enable: 1 }, { projection: { revision: 1 }, batchSize: BATCH });
    for await (const batch of inBatches(enabled)) {
      const replaced = batch.filter((record) => record.revision < revision);
      if (replaced.length === 0) continue;
      await output.updateMany(
        { _id: idsOf(replaced), revision: { $lt: revision } },
        { $set: { _is_enable: 0, revision } },
      );
    }
  }
}
