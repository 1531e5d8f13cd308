import type { ObservingPlan } from "../../analysis/observe.js";
import type { Spectrum } from "../../shared/domain/spectrum.js";
import { filePerSpectrum } from "../file-per-spectrum.js";
import { type Fact, fluxMeaning } from "../header.js";
import { tableText } from "../number-text.js";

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
