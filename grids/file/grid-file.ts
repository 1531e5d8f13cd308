import { counted } from "../../shared/domain/counted.js";
import { type GridSpec, gridSpecSchema } from "../../shared/domain/grid-spec.js";
import { InputError, SettingError } from "../../shared/runtime/errors.js";
import { checkRules } from "./grid-rules.js";
import { applySchema } from "./schema-mistakes.js";
import { readYamlFile, type YamlKind } from "./yaml-file.js";

export const MAX_GRID_FILE_BYTES = 2 * 2 ** 20;
/** The YAML parser uses about a kilobyte of memory for each key or value. */
const MAX_VALUES = 200_000;

const GRID_FILE: YamlKind = {
  notAMap: 'a grid file holds keys such as "name:" and "axes:"; "stargrid init" writes one',
  oneDocument: 'a file holds one grid; remove this "---", or move what follows to a file of its own',
  texts: ["name", "template", "linelist"],
  choices: ["engine", "atoms", "start", "medium"],
  mayBeEmpty: ["axes", "points", "exclude", "model", "overrides", "keywords", "abundances"],
};

export interface ParsedGrid {
  spec: GridSpec;
  /** Adds the file name and line to a mistake that is found after parsing. */
  explain(error: SettingError): InputError;
}

/** Reads a grid file. Throws `InputError`, with a line for each mistake: "file, line 3: setting: cause". */
export function parseGridFile(text: string, fileName: string): ParsedGrid {
  if (Buffer.byteLength(text) > MAX_GRID_FILE_BYTES || text.split(/[,:[{]|-\s/).length > MAX_VALUES) {
    throw new InputError(
      `${fileName} is past the limit for a grid file, ${MAX_GRID_FILE_BYTES / 2 ** 20} MiB or ${counted(MAX_VALUES)} keys and values. Use ranges, or feed a long list of points through a file sniffer.`,
    );
  }
  const { settings, report } = readYamlFile(text, fileName, GRID_FILE);
  try {
    const { value: spec, mistakes } = applySchema(gridSpecSchema, settings);
    if (!spec) throw report(mistakes);
    if (!spec.axes && !("points" in settings)) {
      throw new SettingError(
        [],
        'the grid has no points; give "axes:" or "points:" (or "points: []" for a grid that a sniffer or an import fills)',
      );
    }
    checkRules(spec);
    return { spec, explain: (error) => report([error]) };
  } catch (error) {
    throw error instanceof SettingError ? report([error]) : error;
  }
}
