import type { ModelFile } from "../../shared/domain/model-result.js";
import type { SpectrumFile } from "../../shared/domain/records.js";
import { type Choices, queryOf } from "../shell/address.js";

/** Copies of the server's names, checked by the compiler. Importing their modules would bundle the schemas. */
export const MODEL_FILE = { Atmosphere: "model.7", Diagnostics: "diagnostics.json" } satisfies Partial<
  typeof ModelFile
>;
export const SPECTRUM_FILE = { Spectrum: "spectrum.f64", Archive: "synspec.zip" } satisfies Partial<
  typeof SpectrumFile
>;

export function gridPath(grid: string, part?: string, query: Choices = {}): string {
  return `grids/${encodeURIComponent(grid)}${part ? `/${part}` : ""}${queryOf(query)}`;
}

export function filePath(point: string, file: string): string {
  return `points/${point}/files/${encodeURIComponent(file)}`;
}

export function entryPath(point: string, archive: string, entry: string): string {
  return `${filePath(point, archive)}/entries/${encodeURIComponent(entry)}`;
}
