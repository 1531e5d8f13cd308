import { isAlias, isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap, type YAMLSeq } from "yaml";
import { SettingError } from "../../shared/runtime/errors.js";
import { commaInNumber } from "./comma-in-number.js";

type Path = SettingError["path"];

/** The limit on the text that YAML aliases expand to. A few lines of nested aliases can expand to gigabytes. */
const MAX_ALIASED_CHARACTERS = 2_000_000;
const MAX_DEPTH = 12;
const TRUTH = new Map(Object.entries({ yes: true, on: true, t: true, no: false, off: false, f: false }));

/** How one kind of file treats the values of some keys. */
export interface Dialect {
  /** Keys whose value is text even if it looks like a number: `name: 1.10`. */
  texts: unknown[];
  /** Keys whose value is a fixed word, accepted in any letter case. */
  choices: unknown[];
  /** Sections that count as absent when all their entries are commented out. */
  mayBeEmpty: unknown[];
  /** Whether the value at this path is for another program (a MongoDB query), and so must stay as written. */
  isForeign?: (path: Path) => boolean;
}

/**
 * Turns a YAML tree into plain values with one spelling: keys in lower case, TLUSTY keywords in upper case,
 * and numbers as numbers. Throws `SettingError`.
 */
export function settingsOf(root: unknown, dialect: Dialect): unknown {
  const anchors = new Map<string, { value: unknown; size: number }>();
  let aliased = 0;

  function read(node: unknown, path: Path): unknown {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw new SettingError(path, `no complete &${node.source} stands above this alias`);
      aliased += anchor.size;
      if (aliased > MAX_ALIASED_CHARACTERS)
        throw new SettingError(path, "the aliases stand for too much text");
      return anchor.value;
    }
    if (!isMap(node) && !isSeq(node) && !isScalar(node)) return null;
    if (path.length > MAX_DEPTH) throw new SettingError(path, "no setting is nested this deep");
    const before = aliased;
    const value = isMap(node)
      ? readMap(node, path)
      : isSeq(node)
        ? readList(node, path)
        : readScalar(node, path, dialect);
    if (node.anchor && node.range) {
      anchors.set(node.anchor, { value, size: node.range[1] - node.range[0] + aliased - before });
    }
    return value;
  }

  function readList(list: YAMLSeq, path: Path): unknown[] {
    const cause = commaInNumber(list.items);
    if (cause) throw new SettingError(path, cause);
    return list.items.map((item, i) => read(item, [...path, i]));
  }

  function readMap(map: YAMLMap, path: Path): unknown {
    const entries = new Map<string, unknown>();
    const foreign = dialect.isForeign?.(path);
    let merged: [string, unknown][] = [];
    for (const pair of map.items) {
      const written = textOf(pair.key);
      if (pair.value === null && /^\d+$/.test(written)) {
        throw new SettingError(
          path,
          `",${written}" is cut off from its number; write decimals with a point, and thousands with no comma`,
        );
      }
      const folded = path.at(-1) === "keywords" ? written.toUpperCase() : written.toLowerCase();
      const key = foreign ? written : folded;
      const here = [...path, key];
      if (entries.has(key)) throw new SettingError(here, "this key is given twice; keep one");
      if (key === "__proto__" || key === "") throw new SettingError(here, `"${key}" cannot be a key`);
      const value = read(pair.value, here);
      if (key !== "<<") entries.set(key, value);
      else
        merged = [value]
          .flat()
          .reverse()
          .flatMap((source) => Object.entries(source ?? {}));
    }
    return Object.fromEntries(
      [...merged, ...entries].filter(
        ([key, value]) => value !== null || foreign || !dialect.mayBeEmpty.includes(key),
      ),
    );
  }

  return read(root, []);
}

function readScalar(scalar: Scalar, path: Path, dialect: Dialect): unknown {
  const { value } = scalar;
  if (value === null || dialect.isForeign?.(path)) return value;
  if (dialect.texts.includes(path.at(-1))) return textOf(scalar).normalize();
  // Adding 0 turns -0 into 0, which would otherwise be stored and shown as another value.
  if (typeof value === "number") return value + 0;
  if (typeof value !== "string" || path.at(-2) === "keywords") return value;
  if (dialect.choices.includes(path.at(-1))) return value.toLowerCase();
  // A quoted number, a typeset minus sign, or Fortran's exponent.
  const number = value.trim().replace(/^[−–]/, "-").replace(/d/i, "e");
  if (/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(number)) return Number(number) + 0;
  return TRUTH.get(value.toLowerCase()) ?? value;
}

function textOf(node: unknown): string {
  return isScalar(node) ? (node.source ?? "") : "";
}

/** Where a setting is written, or else the nearest setting above it, as an offset into the text. */
export function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let place = root;
  for (const part of path) {
    if (isSeq(node) && node.items[Number(part)]) {
      node = node.items[Number(part)];
      place = node;
    } else if (isMap(node)) {
      const pair = node.items.findLast(({ key }) => textOf(key).toLowerCase() === String(part).toLowerCase());
      if (!pair) break;
      node = pair.value;
      place = pair.key;
    } else break;
  }
  return (place as Node | null)?.range?.[0] ?? 0;
}
