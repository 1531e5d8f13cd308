import type { Spectrum } from "../../../shared/spectrum.js";
import { tableText } from "../../spectra/number-text.js";
import type { ObservingPlan } from "../../spectra/observe.js";
import { filePerSpectrum } from "../file-per-spectrum.js";
import { type Fact, fluxMeaning } from "../provenance.js";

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

export const ascii = filePerSpectrum(".txt", asciiBytes);
