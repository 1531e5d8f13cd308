import type { FedPoint } from "../../grids/feed/feed.js";
import { AXES, type Params } from "../../shared/domain/params.js";
import type { Fields } from "../declarations.js";

/** A row or a document that gives no point. */
export interface BadRow {
  origin: string;
  cause: string;
}
export interface PointRow extends FedPoint {
  /** The values of the other columns that might hold an axis, by name. */
  unread: Map<string, string>;
}
export type Row = PointRow | BadRow;

const AXIS_NAMES = new Map([
  // "log y" is far more often helium than yttrium.
  ...AXES.filter((axis) => axis !== "logy").map((axis) => [axis, axis] as const),
  ["vmic", "vturb"],
  ["vmicro", "vturb"],
]);
/** First and last words that mark a heading as an identifier, a position, a date, a remark or an uncertainty. */
const LABEL_STARTS = /^(ra|dec?|raj|dec?j|glon|glat|err|error|sigma)$/;
const LABEL_ENDS =
  /^(id|name|star|object|target|source|index|unnamed|row|(rec)?no|date|time|m?jd|notes?|comments?|remarks?|ref|err|errors?|sigma|unc)$/;

/** The axis that a heading names: "Teff (K)", "T_eff", "log g", "log(He/H)". [Fe/H] is on another scale, and names none. */
function axisNamed(heading: string): string | undefined {
  const name = heading.normalize("NFKC").toLowerCase().trim();
  const forms = [name, name.replace(/\s*(\([^()]*\)|\[[^[\]]*\]|[/_ ]\s*(k|cgs|dex|km.?s))$/, "")];
  return forms
    .map((form) =>
      form
        .replace(/^log_?\{?10/, "log")
        .replace(/n[(_]?(\w+)\)?\s*\/\s*n[(_]?h\b/, "$1")
        .replace(/\/\s*h\b/, ""),
    )
    .map((form) => (/^\[/.test(form) ? undefined : AXIS_NAMES.get(form.replace(/[^a-z0-9]/g, ""))))
    .find(Boolean);
}

/** Which of these names holds each axis, by index; or why that cannot be told. Undefined if none holds any. */
export function findAxes(names: string[], fields: Fields): Map<string, number> | string | undefined {
  const fold = (name: string) => name.trim().toLowerCase();
  const mapped = Object.entries(fields).flatMap(([axis, field]) =>
    typeof field === "string" ? [{ axis, field }] : [],
  );
  const places = new Map<string, number>();
  for (const [i, name] of names.entries()) {
    const asked = mapped.filter(({ field }) =>
      names.includes(field) ? field === name : fold(field) === fold(name),
    );
    const named = asked.length === 0 && axisNamed(name);
    for (const axis of named && !(named in fields) ? [named] : asked.map((each) => each.axis)) {
      const earlier = places.get(axis);
      if (earlier !== undefined)
        return `both "${names[earlier]}" and "${name}" could be ${axis}; choose one under "fields:"`;
      places.set(axis, i);
    }
  }
  return places.size === 0 ? undefined : places;
}

/** Whether a column that is not read might hold an axis under a name that is not recognised. */
export function mightHoldAxis(heading: string): boolean {
  // An unread column with an axis's own name is one that `fields` overrides. VizieR writes errors as e_Teff.
  if (axisNamed(heading) || /^\s*e?_/i.test(heading)) return false;
  const words = heading
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .match(/\p{L}+/gu);
  const [first, last] = [words?.[0], words?.at(-1)];
  return first !== undefined && last !== undefined && !LABEL_STARTS.test(first) && !LABEL_ENDS.test(last);
}

/** Whether a cell starts with a number, in any form: "-2", "<-3", "(2.5)", "-2.1±0.2", "5 km/s". */
export function isNumeric(text: string): boolean {
  return /^\P{L}*\d/u.test(text);
}

/** The axes that a row must hold itself. */
export function neededAxes(fields: Fields): string[] {
  const axes = new Set([
    "teff",
    "logg",
    ...Object.keys(fields).filter((axis) => typeof fields[axis] === "string"),
  ]);
  return [...axes].filter((axis) => typeof fields[axis] !== "number");
}

/** The point that these values give, with the constants of `fields`. */
export function rowOf(
  values: [axis: string, value: unknown][],
  unread: PointRow["unread"],
  fields: Fields,
  origin: string,
): Row {
  const params = {} as Params;
  for (const [axis, value] of values) {
    const number = numberOf(value, axis);
    if (Number.isFinite(number)) params[axis] = number;
    else if (value === undefined || value === null || value === "")
      return { origin, cause: `${axis} has no value` };
    else return { origin, cause: `${axis} is ${JSON.stringify(value).slice(0, 60)}, which is not a number` };
  }
  for (const axis in fields) if (typeof fields[axis] === "number") params[axis] = fields[axis];
  return { params, unread, origin };
}

function numberOf(value: unknown, axis?: string): number {
  if (typeof value === "number") return value + 0;
  // BSON's long and decimal numbers print as numbers.
  if (typeof value !== "string" && !(isObject(value) && "_bsontype" in value)) return Number.NaN;
  let text = String(value).trim();
  // Only a temperature reaches 1,000, so only there can a mark part thousands. 4.477 may be its logarithm, and stays.
  if (axis === "teff")
    text = text.replace(
      /^(\d{2,3}(?=[.,])|\d(?=,\d{3}\.|\.\d{3},)|\d{1,3}(?=[\s'’]))[.,\s'’](\d{3})(?=$|[.,])/,
      "$1$2",
    );
  text = text.replace(/^[−–]/, "-").replace(",", ".").replace(/d/i, "e");
  return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) + 0 : Number.NaN;
}

/**
 * Reads documents. Axes that `fields` does not name are looked for in `params`, if there is one, or else at the top.
 * `bookkeeping` names fields that are known to hold no axis.
 */
export function documentReader(fields: Fields, bookkeeping: string[] = []) {
  const needed = neededAxes(fields);
  const known = new Set([...Object.values(fields), ...bookkeeping]);
  // Most documents have the fields of the one before.
  let last: { signature: string; places: ReturnType<typeof findAxes> } | undefined;
  return (document: Record<string, unknown>, origin: string): Row => {
    const holder = isObject(document.params) ? document.params : document;
    const names = Object.keys(holder);
    const signature = names.join("\0");
    if (last?.signature !== signature) last = { signature, places: findAxes(names, fields) };
    if (typeof last.places === "string") return { origin, cause: last.places };
    const places = [...(last.places ?? [])];
    const entries = Object.entries(holder);
    const values = new Map(places.map(([axis, i]) => [axis, entries[i]?.[1]]));
    for (const axis of needed) {
      const field = fields[axis];
      values.set(
        axis,
        (typeof field === "string" ? valueAt(document, field) : undefined) ?? values.get(axis),
      );
    }
    const others = entries.filter((_, i) => places.every(([, place]) => place !== i));
    const unread = leavesOf(others, holder === document ? "" : "params.").filter(
      ([path]) => !known.has(path) && mightHoldAxis(path.replace(/^params\./, "")),
    );
    return rowOf([...values], new Map(unread), fields, origin);
  };
}

/** The numbers and texts of a document, by dotted path. Fields that start with "_" are a pipeline's own. */
function leavesOf(entries: [string, unknown][], prefix: string): [path: string, text: string][] {
  return entries.flatMap(([name, value]): [string, string][] => {
    if (name.startsWith("_")) return [];
    if (typeof value === "string" || Number.isFinite(numberOf(value)))
      return [[prefix + name, String(value)]];
    const isNested = isObject(value) && !("_bsontype" in value);
    return isNested ? leavesOf(Object.entries(value), `${prefix}${name}.`) : [];
  });
}

/** Follows a dotted path, as MongoDB does. */
export function valueAt(document: unknown, path: string): unknown {
  return path
    .split(".")
    .reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], document);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
