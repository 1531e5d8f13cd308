import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { checkFilter } from "../grids/file/grid-rules.js";
import { applySchema } from "../grids/file/schema-mistakes.js";
import { unknownKey } from "../grids/file/unknown-key.js";
import { readYamlFile, type YamlKind } from "../grids/file/yaml-file.js";
import { keyOf } from "../shared/domain/digest.js";
import { AXES } from "../shared/domain/params.js";
import { STAGE_COLLECTIONS, STAGES } from "../shared/domain/stages.js";
import { InputError, messageOf, SettingError } from "../shared/runtime/errors.js";
import { packagePath } from "../shared/runtime/package-root.js";
import { readSettings } from "../shared/runtime/settings.js";
import { type Declaration, SOURCES } from "./declarations.js";

export type Declarations = Map<string, Declaration>;

const MAX_FILE_BYTES = 2 ** 20;

const SNIFFERS_FILE: YamlKind = {
  notAMap: 'a sniffers file holds names, each with keys such as "source:" indented below it',
  oneDocument: 'a file holds all the sniffers; remove this "---"',
  texts: ["grid", "path", "database", "collection", "key", "position", "url_env"],
  choices: ["source", "channel"],
  mayBeEmpty: ["filter", "fields"],
  isForeign: (path) => path[1] === "filter",
};

/** The pipeline's own sniffers exist whether or not a file names them. */
const OWN = Object.fromEntries([
  ...STAGES.map((stage) => [stage, STAGE_COLLECTIONS[stage].source]),
  ["patrol", "patrol"],
]);

/** Reads `path`, or else $STARGRID_SNIFFERS, the sniffers.yaml in $STARGRID_HOME, or the package's. Throws `InputError`. */
export async function readSniffers(path = process.env.STARGRID_SNIFFERS): Promise<Declarations> {
  const own = join(readSettings().home, "sniffers.yaml");
  const file = path || (existsSync(own) ? own : packagePath("configs", "sniffers.yaml"));
  let text: string;
  try {
    if ((await stat(file)).size > MAX_FILE_BYTES) throw new Error("it is past the limit of 1 MiB");
    text = await readFile(file, "utf8");
  } catch (error) {
    throw new InputError(`Cannot read the sniffers file ${file}: ${messageOf(error)}.`);
  }
  return parseSniffers(text, file);
}

export function parseSniffers(text: string, fileName: string): Declarations {
  const { settings, report } = readYamlFile(text, fileName, SNIFFERS_FILE);
  const entries = { ...Object.fromEntries(Object.keys(OWN).map((name) => [name, {}])), ...settings };
  const declarations: Declarations = new Map();
  const mistakes: SettingError[] = [];
  for (const [name, entry] of Object.entries(entries)) {
    const isOwn = Object.hasOwn(OWN, name);
    const given = isOwn && typeof entry === "object" ? { source: OWN[name], ...entry } : entry;
    const head = applySchema(
      z.object({ source: z.enum(isOwn ? [OWN[name]] : Object.keys(SOURCES)) }),
      given,
      [name],
    );
    const schema = head.value && SOURCES[head.value.source];
    const whole = schema && applySchema(schema, given, [name]);
    mistakes.push(...(whole ?? head).mistakes);
    if (!whole?.value) continue;
    try {
      declarations.set(name, completed(name, whole.value, declarations, dirname(fileName)));
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      mistakes.push(error);
    }
  }
  if (mistakes.length > 0) throw report(mistakes);
  return declarations;
}

/** Checks what the schema cannot see in one value alone, and resolves a path. Throws `SettingError`. */
function completed(name: string, declared: Declaration, earlier: Declarations, folder: string): Declaration {
  if (!/^\w[\w.-]{0,62}$/.test(name))
    throw new SettingError([name], 'name a sniffer with up to 63 letters, digits, "_", "." and "-"');
  if (!("fields" in declared)) return declared;
  for (const axis of Object.keys(declared.fields)) {
    if (!AXES.includes(axis))
      throw new SettingError([name, "fields", axis], `${unknownKey(axis, AXES)} (write "axis: field")`);
  }
  if (declared.source === "file") {
    if (Object.keys(declared.filter).length > 0) checkFilter([name, "filter"], declared.filter, AXES);
    return { ...declared, path: resolve(folder, declared.path.replace(/^~(?=\/)/, homedir())) };
  }
  const rival = [...earlier].find(([, other]) => other.enabled && claimsOf(other) === claimsOf(declared));
  if (declared.source === "channel" && declared.enabled && rival) {
    throw new SettingError(
      [name, "channel"],
      `"${rival[0]}" reads the same records on ${declared.channel}, so each would get only some; choose another channel`,
    );
  }
  return declared;
}

function claimsOf(declared: Declaration): string | undefined {
  if (declared.source !== "channel") return undefined;
  return keyOf(
    declared.url_env,
    declared.database,
    declared.collection,
    declared.channel,
    JSON.stringify(declared.filter),
  );
}
