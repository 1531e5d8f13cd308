import { z } from "zod";
import { type GridRecord, storedOutcomeSchema } from "../../shared/domain/records.js";
import type { StageStore } from "../results.js";
import { closeExpansion } from "./fed-points.js";

/** The grid stage stores its points while it runs, so its outcome is empty and only ends the expansion. */
export const gridStore: StageStore<GridRecord> = {
  successSchema: storedOutcomeSchema.extend({ data: z.strictObject({}), files: z.tuple([]) }),
  dataFields: [],
  async storeResults(store, successes) {
    for (const { record, outcome } of successes) {
      if (outcome.recipe === record.next_recipe) await closeExpansion(store, record);
    }
    store.streams.notifier.notify("ready:model");
  },
};
