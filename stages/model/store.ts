import { ModelFile, modelResultSchema } from "../../shared/domain/model-result.js";
import { type PointRecord, storedOutcomeSchema } from "../../shared/domain/records.js";
import { newChannel } from "../../shared/queue/channel.js";
import { filesWith, insertResults, type StageStore } from "../results.js";

export const modelStore: StageStore<PointRecord> = {
  successSchema: storedOutcomeSchema.extend({
    data: modelResultSchema.strict(),
    files: filesWith(ModelFile.Atmosphere),
  }),
  keyOf: (point) => point.key,
  async storeResults(store, successes) {
    await insertResults(store, store.models.collectionName, successes, (point, { family }) => ({
      key: point.key,
      family,
      ...newChannel(point.spectrum_recipe),
    }));
    if (successes.some(({ record }) => record.spectrum_recipe))
      store.streams.notifier.notify("ready:spectrum");
  },
};
