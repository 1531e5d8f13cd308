import type { Store } from "../../shared/db/store.js";
import type { ChannelRecord, GridRecord } from "../../shared/domain/records.js";
import { ROUTES, STAGES } from "../../shared/domain/stages.js";
import { BATCH, idsOf, inBatches } from "../../shared/runtime/batches.js";

/** Disables what the grid's last expansion did not touch. Upstream goes first, so a result under way follows suit. */
export async function retireReplaced(
  store: Store,
  { _id: grid, revision, first_revision }: GridRecord,
): Promise<void> {
  if (revision === first_revision) return;
  for (const stage of STAGES) {
    const output = store.db.collection<ChannelRecord>(ROUTES[stage].output);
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
