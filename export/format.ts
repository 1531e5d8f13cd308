import type { ObservingPlan } from "../analysis/observe.js";
import type { Selection } from "./selection.js";
import type { ObservedSpectrum } from "./stored-spectra.js";

export interface ExportJob extends Selection {
  /** Where to write: an empty folder, or the name of a file. It is moved into place once whole. */
  path: string;
  /** Passes records on while it counts them, reports progress and heeds an interruption. */
  track<Item extends { record: object }>(items: AsyncIterable<Item>): AsyncIterable<Item>;
}

export interface SpectraJob extends ExportJob {
  plan: ObservingPlan;
  /** Broadened, sampled and tracked, in the order of the axes. */
  spectra: AsyncIterable<ObservedSpectrum>;
}

/** A way to write a grid. A new one is a file in formats/, a row in `FORMATS` and a name in `formatNameSchema`. */
export type Format = {
  /** One file, known again by text near its start. Without this, a folder with an index.csv. */
  file?: { extension: string; signature: string };
} & (
  | { results: "points" | "models"; write(job: ExportJob): Promise<void> }
  | {
      results: "spectra";
      /** All spectra must have the same wavelengths. */
      sharedMesh?: true;
      write(job: SpectraJob): Promise<void>;
    }
);
