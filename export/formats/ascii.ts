import { type Fact, factLine, fluxMeaning } from "../header.js";
import { tableText } from "../number-text.js";
import { filePerSpectrum, type SpectrumFileFormat } from "../spectrum-file.js";

const entryOf = (fact: Fact) => `# ${factLine(fact)}`;

export const asciiFile: SpectrumFileFormat = {
  extension: ".txt",
  mediaType: "text/plain",
  entryOf,
  beforeCreator: /^# creator: /,
  toBytes(spectrum, facts, plan) {
    const units = { name: "units", value: `wavelength in Angstrom; ${fluxMeaning(plan)}` };
    const header = `${[...facts, units].map(entryOf).join("")}# wavelength flux continuum\n`;
    return Buffer.concat([Buffer.from(header), tableText(spectrum)]);
  },
};

export const ascii = filePerSpectrum(asciiFile);
