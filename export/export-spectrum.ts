import { observer, planObservation } from "../analysis/observe.js";
import { findGrid } from "../grids/query.js";
import type { Store } from "../shared/db/store.js";
import type { SpectrumRecord } from "../shared/domain/records.js";
import { fileNamer } from "./folder-index.js";
import { type ObservationOptions, observationSchema, parseOptions } from "./options.js";
import { select } from "./selection.js";
import { bytesOf, type SpectrumFileFormat } from "./spectrum-file.js";
import { readDescribed } from "./stored-spectra.js";

/** One stored spectrum, with the name and the content that its file has in an export of the grid. */
export async function exportSpectrum(
  store: Store,
  record: SpectrumRecord,
  format: SpectrumFileFormat,
  options: ObservationOptions,
): Promise<{ name: string; bytes: Uint8Array }> {
  const plan = planObservation(parseOptions(observationSchema, options), record);
  const selection = select(store, await findGrid(store, record.grid), {});
  const [description] = await selection.describer.spectra([record]);
  const stored = await readDescribed(selection, record, description);
  return {
    name: (await fileNamer(selection))(stored.params) + format.extension,
    bytes: bytesOf(format, { ...stored, spectrum: observer(plan)(stored.spectrum, record) }, plan),
  };
}
