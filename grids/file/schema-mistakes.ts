import { z } from "zod";
import { counted } from "../../shared/domain/counted.js";
import { AXES } from "../../shared/domain/params.js";
import { SettingError } from "../../shared/runtime/errors.js";
import { unknownKey } from "./unknown-key.js";

type Issue = z.core.$ZodIssue;
type Path = SettingError["path"];

const TYPE_WORDS: Record<string, string> = {
  number: "a number",
  int: "a whole number",
  string: "text",
  boolean: "true or false",
  array: 'a list (in brackets, or a line that starts with "- " for each entry)',
  object: "keys and values",
  record: "keys and values",
};

/** Parses the settings at `path`. Returns their value, or the schema's complaints reworded for users. */
export function applySchema<T>(schema: z.ZodType<T>, settings: unknown, path: Path = []) {
  const result = schema.safeParse(settings, { reportInput: true, error: wording });
  if (result.success) return { value: result.data, mistakes: [] };
  return { value: undefined, mistakes: mistakesOf(result.error.issues, path, settings) };
}

/** The text of an issue: the whole cause for an unknown key, and otherwise the value that was expected. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      const [key] = issue.keys;
      if (key === undefined) return undefined;
      if (known.includes("axes") && AXES.includes(key))
        return `unknown key "${key}"; indent it under "axes:"`;
      return unknownKey(key, known);
    }
    case "invalid_type":
      return TYPE_WORDS[issue.expected];
    case "invalid_value":
      return issue.values.join(" or ");
    case "too_small":
      if (issue.origin !== "number") return "at least one entry or character";
      return `a number ${issue.inclusive ? "of at least" : "above"} ${issue.minimum}`;
    case "too_big":
      return `at most ${counted(Number(issue.maximum))}${{ array: " entries", string: " characters" }[issue.origin as string] ?? ""}`;
    default:
      return undefined;
  }
}

function mistakesOf(issues: Issue[], above: Path, settings: unknown): SettingError[] {
  // A misspelt key explains the one that is missing beside it.
  const misspelt = new Set(
    issues.filter(({ code }) => code === "unrecognized_keys").map(({ path }) => path.join()),
  );
  return issues.slice(0, 100).flatMap((issue) => {
    const path = [...above, ...(issue.path as Path)];
    if (issue.code === "unrecognized_keys")
      return new SettingError([...path, ...issue.keys.slice(0, 1)], issue.message);
    if (issue.code === "custom") return new SettingError(path, issue.message);
    if (issue.code === "invalid_union") {
      const meant = issue.errors.find((form) =>
        form.some((e) => e.path.length > 0 || e.code !== "invalid_type"),
      );
      if (meant) return mistakesOf(meant, path, settings);
    }
    if (issue.input === undefined) {
      if (misspelt.has(issue.path.slice(0, -1).join())) return [];
      const misspeltAxis = path[0] === "points" && unknownAxis(settings, Number(path[1]));
      if (misspeltAxis)
        return new SettingError([...path.slice(0, -1), misspeltAxis], unknownKey(misspeltAxis, AXES));
      return new SettingError(path.slice(0, -1), `"${path.at(-1)}" is missing; give ${issue.message}`);
    }
    return new SettingError(path, `expected ${issue.message}, but found ${shown(issue.input)}`);
  });
}

function unknownAxis(settings: unknown, pointIndex: number): string | undefined {
  const point = (settings as { points?: object[] }).points?.[pointIndex];
  return Object.keys(point ?? {}).find((key) => !AXES.includes(key));
}

function shown(value: unknown): string {
  if (value === null) return "nothing";
  if (Array.isArray(value))
    return value.length === 0 ? "an empty list" : `a list of ${counted(value.length)}`;
  if (typeof value === "object") return "keys and values";
  if (typeof value !== "string") return String(value);
  const quoted = JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (/^[-+]?\d+,\d+$/.test(value))
    return `${quoted}; write decimals with a point, and thousands with no comma`;
  if (/^\w+[:=]\S/.test(value)) return `${quoted}; write a colon and a space between a key and its value`;
  return quoted;
}
