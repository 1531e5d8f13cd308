import { writeFile } from "node:fs/promises";
import type { Spectrum } from "../../../shared/spectrum.js";
import { tableText } from "../../spectra/number-text.js";
import type { ObservingPlan } from "../../spectra/observe.js";
import { writeFolder } from "../folder-index.js";
import type { Format } from "../format.js";
import { type Fact, fluxMeaning, gridFacts, recordFacts } from "../provenance.js";

export function asciiBytes(spectrum: Spectrum, facts: Fact[], plan: ObservingPlan): Buffer {
  const lines = [
    ...facts.map(({ name, value, note }) => `${name}: ${value}${note ? ` (${note})` : ""}`),
    `units: wavelength in Angstrom; ${fluxMeaning(plan)}`,
    "wavelength flux continuum",
  ];
  // A line break in a name would start a line that is no comment.
  const header = lines.map((line) => `# ${line.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}\n`).join("");
  return Buffer.concat([Buffer.from(header), tableText(spectrum)]);
}

export const ascii: Format = {
  results: "spectra",
  write: (job) =>
    writeFolder(job, job.spectra, ".txt", (path, { record, params, spectrum }) => {
      const facts = [...gridFacts(record.grid, record.engine, job.plan), ...recordFacts(params, record)];
      return writeFile(path, asciiBytes(spectrum, facts, job.plan), { flag: "wx" });
    }),
};
