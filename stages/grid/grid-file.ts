import { isMap, LineCounter, parseDocument, type YAMLError } from "yaml";
import { counted } from "../../shared/counted.js";
import { InputError, SettingError } from "../../shared/errors.js";
import type { GridSpec } from "../../shared/grid-spec.js";
import { checkRules } from "./grid-rules.js";
import { applySchema } from "./schema-mistakes.js";
import { offsetOf, settingsOf } from "./yaml-settings.js";

export const MAX_GRID_FILE_BYTES = 2 * 2 ** 20;
/** The YAML parser takes about a kilobyte for each, however short. */
const MAX_VALUES = 400_000;
const MISTAKES_SHOWN = 10;

export interface ParsedGrid {
  spec: GridSpec;
  /** Gives a mistake that is found later its file and line. */
  explain(error: SettingError): InputError;
}

/** Reads a grid file. Throws `InputError`, with a line for each mistake: "file, line 3: setting: cause". */
export function parseGridFile(text: string, fileName: string): ParsedGrid {
  const { root, place } = readYaml(text, fileName);
  const report = (mistakes: SettingError[]) =>
    new InputError(
      mistakes
        .map(({ path, message }) => ({ offset: offsetOf(root, path), text: label(path) + message }))
        .sort((a, b) => a.offset - b.offset)
        .slice(0, MISTAKES_SHOWN)
        .map(({ offset, text }) => `${place(offset)}: ${text}`)
        .join("\n"),
    );
  try {
    const settings = settingsOf(root) as object;
    const { spec, mistakes } = applySchema(settings);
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

function readYaml(text: string, fileName: string) {
  if (Buffer.byteLength(text) > MAX_GRID_FILE_BYTES || text.split(/[,:[{]|-\s/).length > MAX_VALUES) {
    throw new InputError(
      `${fileName} is past the limit for a grid file, ${MAX_GRID_FILE_BYTES / 2 ** 20} MiB or ${counted(MAX_VALUES)} keys and values. Use ranges, or feed a long list of points through a file sniffer.`,
    );
  }
  if (text.includes("\0")) throw new InputError(`${fileName} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const place = (offset: number) => `${fileName}, line ${Math.max(1, lineCounter.linePos(offset).line)}`;
  // Keys are compared later, whatever their letter case.
  const document = parseDocument(withPlainSpaces(text), {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    schema: "core",
  });
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw new InputError(`${place(error.pos[0])}: ${syntaxCause(error)}`);
  if (!isMap(document.contents)) {
    throw new InputError(
      `${place(0)}: a grid file holds keys such as "name:" and "axes:"; "stargrid init" writes one`,
    );
  }
  return { root: document.contents, place };
}

function withPlainSpaces(text: string): string {
  // Text pasted from a web page has no-break spaces, which YAML would take into keys and values.
  const plain = text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ");
  // Beside lines that are indented with spaces, a tab's width is anybody's guess.
  return /^ +[^\s#]/m.test(plain) ? plain : plain.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
}

function syntaxCause({ code, message }: YAMLError): string {
  switch (code) {
    case "TAB_AS_INDENT":
      return "this file is indented with both tabs and spaces; use spaces alone";
    case "RESOURCE_EXHAUSTION":
      return "no setting is nested this deep";
    case "MULTIPLE_DOCS":
      return 'a file holds one grid; remove this "---", or move what follows to a file of its own';
    case "BLOCK_AS_IMPLICIT_KEY":
    case "MULTILINE_IMPLICIT_KEY":
      return 'expected one "key: value" here; check the space after the colon and the indent of the next line, quote text that holds ": ", and start a comment with "#"';
    default:
      return `not valid YAML: ${message.slice(0, 200)}`;
  }
}

/** "points[2].teff: " */
function label(path: SettingError["path"]): string {
  const parts = path.map((part) =>
    typeof part === "number" ? `[${part}]` : `.${JSON.stringify(part.slice(0, 60)).slice(1, -1)}`,
  );
  return parts.length === 0 ? "" : `${parts.join("").slice(1)}: `;
}
