import { closest } from "fastest-levenshtein";

/** Common wrong words for a key, which are too far from it for edit distance to find. */
const MEANT: Record<string, string> = {
  min: "from",
  start: "from",
  max: "to",
  stop: "to",
  end: "to",
  by: "step",
  from: "min",
  to: "max",
  temperature: "teff",
  gravity: "logg",
  helium: "loghe",
  grid: "axes",
  wavelength: "range",
  wavelengths: "range",
  url: "url_env",
  uri: "url_env",
  db: "database",
  query: "filter",
  folder: "path",
  file: "path",
};

export function unknownKey(key: string, known: readonly string[]): string {
  const shown = JSON.stringify(key.slice(0, 60));
  if (/[:=]/.test(key)) return `unknown key ${shown}; write a colon and a space between a key and its value`;
  const nearest =
    [MEANT[key], `log${key}`].find((guess) => guess !== undefined && known.includes(guess)) ??
    closest(key.slice(0, 60), known);
  return `unknown key ${shown}; the nearest known key is "${nearest}"`;
}
