import {
  type ModelRecord,
  SpectrumFile,
  spectrumRecordSchema,
  storedOutcomeSchema,
} from "../../shared/domain/records.js";
import { spectrumKey } from "../../shared/domain/stages.js";
import { FREE_CHANNEL } from "../../shared/queue/channel.js";
import { filesWith, insertResults, type StageStore } from "../results.js";

/** A wavelength, a flux and a continuum, as doubles. */
const BYTES_PER_SAMPLE = 24;

export const spectrumStore: StageStore<ModelRecord> = {
  successSchema: storedOutcomeSchema
    .extend({
      data: spectrumRecordSchema.pick({ range: true, medium: true, samples: true }).strict(),
      files: filesWith(SpectrumFile.Spectrum),
    })
    .refine(
      ({ data, files }) =>
        files.every(
          ({ name, length }) => name !== SpectrumFile.Spectrum || length === BYTES_PER_SAMPLE * data.samples,
        ),
      { error: `the length of ${SpectrumFile.Spectrum} does not match its samples` },
    ),
  keyOf: (model, recipe) => spectrumKey(model.key, recipe.physics),
  storeResults: (store, successes) =>
    insertResults(store, store.spectra.collectionName, successes, (model, recipe) => ({
      key: spectrumKey(model.key, recipe.physics),
      model_id: model._id,
      convective: model.convective,
      imported: model.imported,
      _is_enable: recipe._id === model.next_recipe ? model._is_enable : 0,
      ...FREE_CHANNEL,
    })),
};
