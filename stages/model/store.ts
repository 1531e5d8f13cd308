import { ModelFile, modelResultSchema } from "../../shared/domain/model-result.js";
import { type PointRecord, storedOutcomeSchema } from "../../shared/domain/records.js";
import { newChannel } from "../../shared/queue/channel.js";
import { filesWith, insertResults, type StageStore } from "../results.js";
import { requestSpectra } from "../spectrum/requests.js";

export const modelStore: StageStore<PointRecord> = {
  successSchema: storedOutcomeSchema.extend({
    data: modelResultSchema.strict(),
    files: filesWith(ModelFile.Atmosphere),
  }),
  dataFields: Object.keys(modelResultSchema.shape),
  async storeResults(store, successes) {
    await insertResults(store, store.models.collectionName, successes, (point, { family }) => ({
      family,
      ...newChannel(point.spectrum_recipe),
    }));
    await requestSpectra(
      store,
      successes.flatMap(({ record }) => (record.spectrum_recipe ? record._id : [])),
    );
  },
};
