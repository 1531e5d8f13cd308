import { readFile, stat } from "node:fs/promises";
import { InputError } from "../../shared/errors.js";
import type { Keywords } from "../../shared/grid-spec.js";
import type { Params } from "../../shared/params.js";
import type { InputFiles } from "../engine.js";
import {
  type Atmosphere,
  formatAtmosphere,
  isPhysical,
  parseAtmosphere,
  STRUCTURE_COLUMNS,
} from "./atmosphere-file.js";
import { keywordValue, microturbulenceOf, parseKeywordFile } from "./keywords.js";
import { beside, findFiles, readText, withNamesInRun } from "./model-files.js";
import { familyOf, levelCount } from "./model-settings.js";
import { parseInput } from "./parse-input.js";
import { memoryOf, type PreparedModel } from "./prepare-model.js";

/** A model of 200 depths and 5,000 levels has 15 MB. */
const LARGEST_MODEL_BYTES = 64 * 1024 * 1024;

export interface ImportedModel {
  /** From the `.5` and its keyword file: Teff, log g, every abundance and vturb. */
  params: Params;
  /** A `.7` that every version reads. */
  atmosphere: Uint8Array;
  /** What `prepareSpectrumOf` takes. Its files are the model atoms that were found. */
  model: Omit<PreparedModel, "defaults">;
  /** The files that SYNSPEC would need, and that were not found. A seed needs none. */
  missing: string[];
  /** What had to be assumed. */
  notes: string[];
}

/** Reads a user's `.5` and `.7`, both named as `inputs` knows them, or says why they cannot be used. */
export async function importModel(
  inputName: string,
  modelName: string,
  inputs: InputFiles,
): Promise<ImportedModel | { reason: string }> {
  try {
    return await readPair(inputName, modelName, inputs);
  } catch (error) {
    if (error instanceof InputError) return { reason: error.message };
    throw error;
  }
}

async function readPair(inputName: string, modelName: string, inputs: InputFiles): Promise<ImportedModel> {
  const text = await readText(inputName, inputs);
  if (text === undefined) throw new InputError(`There is no file ${inputName}.`);
  const { params, lte, keywordFile, deck: named } = parseInput(text, inputName);
  const atmosphere = await readModel(modelName, inputs);
  const populations = atmosphere.columns - STRUCTURE_COLUMNS;
  if (populations > 0 && populations !== levelCount(named)) {
    throw new InputError(
      `${modelName} has ${populations} level populations, but the ions of ${inputName} have ${levelCount(named)} levels, so they are not one model.`,
    );
  }
  const { keywords, notes } = await readKeywords(inputName, keywordFile, atmosphere.mass.length, inputs);
  // SYNSPEC reads each model atom and the cross-sections of an iron record, but not its line data.
  const paths = named.ions.flatMap(({ files: [atom = "", , , crossSections = ""] }) => [atom, crossSections]);
  const { files, missing } = await findFiles(paths, inputName, inputs);
  const deck = withNamesInRun(named);
  const chain = [{ name: "imported", lte: lte || populations === 0, lines: true, keywords: {} }];
  return {
    params: { ...params, vturb: microturbulenceOf(keywords) },
    atmosphere: formatAtmosphere(atmosphere),
    model: { settings: { deck, keywords, chain }, files, memoryMb: memoryOf(deck), family: familyOf(deck) },
    missing,
    notes,
  };
}

async function readModel(name: string, inputs: InputFiles): Promise<Atmosphere> {
  const path = await inputs.locate(name);
  if (path === undefined) throw new InputError(`There is no file ${name}.`);
  try {
    if ((await stat(path)).size > LARGEST_MODEL_BYTES) throw new InputError("a model cannot be over 64 MB");
    const atmosphere = parseAtmosphere(await readFile(path));
    // TLUSTY itself reads a negative population as zero.
    const values = atmosphere.values.map((value) => Math.max(value, 0));
    if (isPhysical({ ...atmosphere, values })) return { ...atmosphere, values };
    throw new InputError("the model has NaN, a structure that is not positive, or masses that do not rise");
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}.`) : error;
  }
}

/** Published grids keep each model's keywords in a `.nst` of its own name, whatever the `.5` calls the file. */
async function readKeywords(inputName: string, keywordFile: string, depths: number, inputs: InputFiles) {
  const none = (why: string) => ({ keywords: {} as Keywords, notes: [`${why}, so vturb is taken as 0`] });
  if (!keywordFile) return { keywords: {}, notes: [] };
  for (const name of [inputName.replace(/(\.5)?$/, ".nst"), beside(inputName, keywordFile)]) {
    const text = await readText(name, inputs);
    if (text === undefined) continue;
    const notes: string[] = [];
    const keywords = parseKeywordFile(text, name, (error) => notes.push(`ignored: ${error.message}`));
    const asked = keywordValue(keywords, "ND");
    if (!("ND" in keywords) || asked === depths) return { keywords, notes };
    return none(`${name} asks for ${asked} depths and the model has ${depths}: TLUSTY did not read it`);
  }
  return none(`its keyword file ${keywordFile} is missing`);
}
