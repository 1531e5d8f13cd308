import { pMapIterable } from "p-map";
import { type ObservingPlan, observer } from "../analysis/observe.js";
import { type Assumptions, assumptionsOf, DescriptionSummary } from "../grids/description-summary.js";
import { fileNamed } from "../grids/query.js";
import type { Store } from "../shared/db/store.js";
import type { Params } from "../shared/domain/params.js";
import { SpectrumFile, type SpectrumRecord } from "../shared/domain/records.js";
import type { Spectrum } from "../shared/domain/spectrum.js";
import { decodeSpectrum } from "../shared/domain/spectrum-bytes.js";
import { axisValuesOf, type FinishedPoint, inOrder, type Selection } from "./selection.js";

/** Reads go on while a spectrum is broadened and written. */
const READ_AHEAD = 3;
const DESCRIBED_AT_ONCE = 1000;

export async function readStored(store: Store, record: SpectrumRecord): Promise<Spectrum> {
  return decodeSpectrum(await store.files.read(fileNamed(record.files, SpectrumFile.Spectrum)));
}

export interface ExportedSpectrum {
  record: SpectrumRecord;
  params: Params;
  assumptions: Assumptions;
  spectrum: Spectrum;
}

export async function readDescribed(
  { store, grid, describer }: Selection,
  record: SpectrumRecord,
): Promise<ExportedSpectrum> {
  const [spectrum, described] = await Promise.all([readStored(store, record), describer.spectra([record])]);
  return { record, params: axisValuesOf(grid, record), assumptions: assumptionsOf(described), spectrum };
}

export async function* observedSpectra(
  selection: Selection,
  plan: ObservingPlan,
): AsyncGenerator<ExportedSpectrum> {
  const observe = observer(plan);
  const records = inOrder(selection, selection.store.spectra);
  const read = (record: SpectrumRecord) => readDescribed(selection, record);
  try {
    for await (const stored of pMapIterable(records, read, { concurrency: READ_AHEAD })) {
      yield { ...stored, spectrum: observe(stored.spectrum, stored.record) };
    }
  } finally {
    await records.close();
  }
}

/** What a set of spectra assume, taken together. */
export async function assumptionsOfAll(
  { describer }: Selection,
  points: FinishedPoint[],
): Promise<Assumptions> {
  const summary = new DescriptionSummary();
  for (let first = 0; first < points.length; first += DESCRIBED_AT_ONCE) {
    const batch = points.slice(first, first + DESCRIBED_AT_ONCE);
    for (const description of await describer.spectra(batch)) summary.add(description);
  }
  return summary.assumptions();
}
