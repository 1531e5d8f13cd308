import { isMap, LineCounter, parseDocument, type YAMLError } from "yaml";
import { InputError, SettingError } from "../../shared/runtime/errors.js";
import { type Dialect, offsetOf, settingsOf } from "./yaml-settings.js";

const MISTAKES_SHOWN = 10;

export interface YamlKind extends Dialect {
  /** What to say of a file that holds no keys, and of one with several documents. */
  notAMap: string;
  oneDocument: string;
}

export interface YamlFile {
  settings: Record<string, unknown>;
  /** An error with a line for each mistake: "file, line 3: setting: cause". */
  report(mistakes: SettingError[]): InputError;
}

/** Reads a file of settings as people type it. Throws `InputError`. */
export function readYamlFile(text: string, fileName: string, kind: YamlKind): YamlFile {
  const { root, place } = readYaml(text, fileName, kind);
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
    return { settings: settingsOf(root, kind) as Record<string, unknown>, report };
  } catch (error) {
    throw error instanceof SettingError ? report([error]) : error;
  }
}

function readYaml(text: string, fileName: string, kind: YamlKind) {
  if (text.includes("\0")) throw new InputError(`${fileName} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const place = (offset: number) => `${fileName}, line ${Math.max(1, lineCounter.linePos(offset).line)}`;
  // Duplicate keys are found later, ignoring letter case.
  const document = parseDocument(withPlainSpaces(text), {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    schema: "core",
  });
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw new InputError(`${place(error.pos[0])}: ${syntaxCause(error, kind)}`);
  if (!isMap(document.contents)) {
    throw new InputError(`${place(0)}: ${kind.notAMap}`);
  }
  return { root: document.contents, place };
}

function withPlainSpaces(text: string): string {
  // Text pasted from a web page has no-break spaces, which YAML would take into keys and values.
  const plain = text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ");
  // Tabs become spaces only if no line is indented with spaces. In a mixed file, a tab's width is unknown.
  return /^ +[^\s#]/m.test(plain) ? plain : plain.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
}

function syntaxCause({ code, message }: YAMLError, kind: YamlKind): string {
  switch (code) {
    case "TAB_AS_INDENT":
      return "this file is indented with both tabs and spaces; use spaces alone";
    case "RESOURCE_EXHAUSTION":
      return "no setting is nested this deep";
    case "MULTIPLE_DOCS":
      return kind.oneDocument;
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
