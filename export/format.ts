import type { ObservingPlan } from "../analysis/observe.js";
import type { Recognizer } from "./earlier-export.js";
import type { Selection } from "./selection.js";
import type { ExportedSpectrum } from "./stored-spectra.js";

export interface ExportJob extends Selection {
  /** Where to write: an empty folder, or the name of a file. It is moved into place once it is complete. */
  path: string;
  /** Yields the items unchanged. It counts them, reports progress, and throws once the export is aborted. */
  track<Item extends { record: object }>(items: AsyncIterable<Item>): AsyncIterable<Item>;
}

export interface SpectraJob extends ExportJob {
  plan: ObservingPlan;
  /** Broadened, sampled and tracked, in the order of the axes. */
  spectra: AsyncIterable<ExportedSpectrum>;
}

/** A way to write a grid. A new one is a file in formats/, a row in `FORMATS` and a name in `formatNameSchema`. */
export type Format = {
  /** The extension of a format that is one file. Without it, the format is a folder with an index.csv. */
  fileExtension?: string;
  /** Recognises the one file, or each file that a folder's index lists. */
  isEarlierExport: Recognizer;
} & (
  | { results: "points" | "models"; write(job: ExportJob): Promise<void> }
  | {
      results: "spectra";
      /** All spectra must have the same wavelengths. */
      sharedMesh?: true;
      write(job: SpectraJob): Promise<void>;
    }
);
