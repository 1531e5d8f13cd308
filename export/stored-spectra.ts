import { pMapIterable } from "p-map";
import { type ObservingPlan, observer } from "../analysis/observe.js";
import { fileNamed } from "../grids/query.js";
import type { Store } from "../shared/db/store.js";
import type { Params } from "../shared/domain/params.js";
import { SpectrumFile, type SpectrumRecord } from "../shared/domain/records.js";
import { decodeSpectrum, type Spectrum } from "../shared/domain/spectrum.js";
import { inOrder, paramsOf, type Selection } from "./selection.js";

/** Reads go on while a spectrum is broadened and written. */
const READ_AHEAD = 3;

export async function readStored(store: Store, record: SpectrumRecord): Promise<Spectrum> {
  return decodeSpectrum(await store.files.read(fileNamed(record.files, SpectrumFile.Spectrum)));
}

export interface ObservedSpectrum {
  record: SpectrumRecord;
  params: Params;
  spectrum: Spectrum;
}

export async function* observedSpectra(
  selection: Selection,
  plan: ObservingPlan,
): AsyncGenerator<ObservedSpectrum> {
  const { store, grid } = selection;
  const observe = observer(plan);
  const records = inOrder(selection, store.spectra);
  const read = async (record: SpectrumRecord) => ({ record, stored: await readStored(store, record) });
  try {
    for await (const { record, stored } of pMapIterable(records, read, { concurrency: READ_AHEAD })) {
      yield { record, params: paramsOf(grid, record), spectrum: observe(stored, record) };
    }
  } finally {
    await records.close();
  }
}
