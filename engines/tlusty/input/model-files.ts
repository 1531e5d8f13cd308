import { readFile, stat } from "node:fs/promises";
import { posix } from "node:path";
import type { Keywords } from "../../../shared/domain/grid-spec.js";
import { InputError } from "../../../shared/runtime/errors.js";
import type { InputFiles } from "../../engine.js";
import { keywordValue } from "./keywords.js";
import type { Deck } from "./model-settings.js";

const LARGEST_TEXT_BYTES = 1024 * 1024;
/** "data/" and a name must fit in the 40 characters of a path. */
const NAME_WIDTH = 35;

/** Tables that TLUSTY opens by itself when a keyword has this value, or any above 0. */
const TABLES: [keyword: string, value: number | undefined, files: string[]][] = [
  ["IHYDPR", 1, ["lemke.dat"]],
  ["IHYDPR", 2, ["tremblay.dat"]],
  ["IQUASI", undefined, ["laquasi.dat", "lbquasi.dat", "lgquasi.dat"]],
];
const TABLES_OF_205: typeof TABLES = [
  ["IIRWIN", undefined, ["irwin.dat"]],
  ["IFMOL", undefined, ["irwin.dat", "tsuji.molec"]],
  ["IFCIA", undefined, ["CIA.H2H2.Yi"]],
];

/** Partition functions, molecules and collision-induced absorption, which 208 opens unasked for cool layers. */
export const TABLES_OF_208 = [
  ...["irwin_bc.dat", "irwin_orig.dat", "tsuji.molec_bc2", "tsuji.molec_orig", "h2o_exomol.pf"],
  ...["CIA_H2H.dat", "CIA_H2H2.dat", "CIA_H2He.dat", "CIA_HHe.dat"],
].map((name) => `data/${name}`);

/** The name of a file that a `.5` mentions, as seen from where the `.5` itself was named. */
export function beside(inputName: string, name: string): string {
  return posix.isAbsolute(name) ? name : posix.join(posix.dirname(inputName), name);
}

/** A user's `.5` or keyword file; undefined if there is none. */
export async function readText(name: string, inputs: InputFiles): Promise<string | undefined> {
  const path = await inputs.locate(name);
  if (path === undefined) return undefined;
  return readTextAt(path).catch((error) => {
    throw error instanceof InputError ? new InputError(`${name} ${error.message}`) : error;
  });
}

/** The message of an `InputError` continues the name of the file. */
export async function readTextAt(path: string): Promise<string> {
  const file = await stat(path);
  if (!file.isFile() || file.size > LARGEST_TEXT_BYTES)
    throw new InputError("is not a TLUSTY input file, which is a text of less than 1 MB.");
  const bytes = await readFile(path);
  if (bytes.includes(0)) throw new InputError("is not plain text; it may be UTF-16. Save it as UTF-8.");
  return new TextDecoder().decode(bytes);
}

export function tablesFor(deck: Deck, keywordSets: Keywords[], version: number | undefined): string[] {
  const tables = version === 208 ? TABLES : [...TABLES, ...TABLES_OF_205];
  const wanted = tables.filter(([keyword, value]) =>
    keywordSets
      .map((set) => keywordValue(set, keyword))
      .some((given) => (value ? given === value : given > 0)),
  );
  const needsFractions = deck.opacityProject || deck.atoms.some((atom) => atom.partition > 0);
  return [...wanted.flatMap(([, , files]) => files), ...(needsFractions ? ["ioniz.dat"] : [])].map(
    (name) => `data/${name}`,
  );
}

/** The name that a file has in a run's folder. Whatever a template says, it stays inside `data/`. */
function nameInRun(path: string): string {
  return (
    path &&
    `data/${posix
      .basename(path)
      .slice(-NAME_WIDTH)
      .replace(/^\W|[^\w.+-]/g, "_")}`
  );
}

export function withNamesInRun(deck: Deck): Deck {
  return { ...deck, ions: deck.ions.map((ion) => ({ ...ion, files: ion.files.map(nameInRun) })) };
}

/**
 * Finds each path beside the `.5`, if there is one, or else under the installation's `data/`. With no
 * installation to look in, a path under `data/` is not called missing.
 */
export async function findFiles(paths: string[], inputName: string | undefined, inputs: InputFiles) {
  const files: Record<string, string> = {};
  const missing: string[] = [];
  for (const path of new Set(paths.filter(Boolean).map((path) => posix.normalize(path)))) {
    const isData = path.startsWith("data/");
    const own = inputName === undefined ? undefined : await inputs.locate(beside(inputName, path));
    const found = own ?? (isData ? await inputs.installed?.(path) : undefined);
    const name = nameInRun(path);
    if (found === undefined) {
      if (inputs.installed || !isData) missing.push(path);
    } else if ((files[name] ?? found) !== found) {
      throw new InputError(`${inputName} names two different files ${posix.basename(path)}. Rename one.`);
    } else files[name] = found;
  }
  return { files, missing };
}
