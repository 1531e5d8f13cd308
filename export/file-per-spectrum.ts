import { writeFile } from "node:fs/promises";
import type { ObservingPlan } from "../analysis/observe.js";
import type { Spectrum } from "../shared/domain/spectrum.js";
import { writeFolder } from "./folder-index.js";
import type { Format } from "./format.js";
import { type Fact, gridFacts, recordFacts } from "./header.js";

/** A format that is a folder with an index, and a file for each spectrum with its provenance. */
export function filePerSpectrum(
  extension: string,
  toBytes: (spectrum: Spectrum, facts: Fact[], plan: ObservingPlan) => Uint8Array,
): Format {
  return {
    results: "spectra",
    write: (job) =>
      writeFolder(job, job.spectra, extension, (path, { record, params, spectrum }) => {
        const facts = [...gridFacts(record.grid, record.engine, job.plan), ...recordFacts(params, record)];
        return writeFile(path, toBytes(spectrum, facts, job.plan), { flag: "wx" });
      }),
  };
}
