import { AXES, type Params } from "../../shared/domain/params.js";
import type { Fields } from "../declarations.js";
import type { Row } from "./intake.js";

const AXIS_NAMES = new Map([
  ...AXES.map((axis) => [axis, axis] as const),
  ["vmic", "vturb"],
  ["vmicro", "vturb"],
]);
/** Helium on a scale that the name leaves open. To pass over it would give every point the default. */
const OTHER_HELIUM = /^(n?he(n?h)?|(log)?helium|log(10)?y)$/;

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
  if (places.size === 0) return undefined;
  const helium = names.find((name) => OTHER_HELIUM.test(fold(name).replace(/[^a-z0-9]/g, "")));
  if (helium && !places.has("loghe") && !("loghe" in fields))
    return `"${helium}" may be helium. If it is log10 n(He)/n(H), set "fields: {loghe: ${JSON.stringify(helium)}}"; to leave it out, "fields: {loghe: false}"`;
  return places;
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
export function rowOf(values: [axis: string, value: unknown][], fields: Fields, origin: string): Row {
  const params = {} as Params;
  for (const [axis, value] of values) {
    const number = numberOf(axis, value);
    if (Number.isFinite(number)) params[axis] = number;
    else if (value === undefined || value === null || value === "")
      return { origin, cause: `${axis} has no value` };
    else return { origin, cause: `${axis} is ${JSON.stringify(value).slice(0, 60)}, which is not a number` };
  }
  for (const axis in fields) if (typeof fields[axis] === "number") params[axis] = fields[axis];
  return { params, origin };
}

function numberOf(axis: string, value: unknown): number {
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

/** Reads documents. Axes that `fields` does not name are sought in `params`, if there is one, or else at the top. */
export function documentReader(fields: Fields): (document: Record<string, unknown>, origin: string) => Row {
  const needed = neededAxes(fields);
  // Most documents have the fields of the one before.
  let last: { signature: string; places: ReturnType<typeof findAxes> } | undefined;
  return (document, origin) => {
    const holder = isObject(document.params) ? document.params : document;
    const names = Object.keys(holder);
    const signature = names.join("\0");
    if (last?.signature !== signature) last = { signature, places: findAxes(names, fields) };
    if (typeof last.places === "string") return { origin, cause: last.places };
    const values = new Map([...(last.places ?? [])].map(([axis, i]) => [axis, holder[names[i] ?? ""]]));
    for (const axis of needed) {
      const field = fields[axis];
      values.set(
        axis,
        (typeof field === "string" ? valueAt(document, field) : undefined) ?? values.get(axis),
      );
    }
    return rowOf([...values], fields, origin);
  };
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
