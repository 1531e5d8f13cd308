import { counted } from "../../shared/domain/counted.js";
import type { Axis, GridSpec } from "../../shared/domain/grid-spec.js";
import { AXES, type ParamFilter, whyOutOfRange } from "../../shared/domain/params.js";
import { SettingError } from "../../shared/runtime/errors.js";
import { axisLength } from "../../stages/grid/axis-values.js";
import { axesOf } from "../../stages/grid/expand.js";
import { unknownKey } from "./unknown-key.js";

/** Counted before exclusions, so that no grid has to be expanded to be refused. */
const MAX_POINTS = 10_000_000;
const ABUNDANCES = AXES.filter((axis) => axis.startsWith("log") && axis !== "logg");

type Path = SettingError["path"];

/** Checks what the schema cannot see in one value alone. Throws `SettingError`. */
export function checkRules(spec: GridSpec): void {
  if (spec.axes) checkAxes(spec.axes, spec.points.length);
  const axes = axesOf(spec);
  for (const [i, point] of spec.points.entries()) {
    checkValues(["points", i], point, AXES);
    const own = Object.keys(point);
    if (own.length !== axes.length || axes.some((axis) => !(axis in point))) {
      throw new SettingError(
        ["points", i],
        `this point has ${own.join(", ")}, but ${spec.axes ? "the axes are" : "the first has"} ${axes.join(", ")}; give every point the same axes`,
      );
    }
  }

  // The axes of a grid that is fed from outside are not known yet.
  const filterAxes = spec.axes || spec.points.length > 0 ? axes : AXES;
  for (const [i, filter] of spec.exclude.entries()) checkFilter(["exclude", i], filter, filterAxes);
  for (const [i, { where }] of spec.overrides.entries())
    checkFilter(["overrides", i, "where"], where, filterAxes);

  if (spec.model.atoms && spec.model.template) {
    throw new SettingError(
      ["model", "template"],
      'a template names its own atoms; remove "atoms" or "template"',
    );
  }
  if (spec.spectrum) {
    const [first, last] = spec.spectrum.range;
    if (first >= last) {
      throw new SettingError(
        ["spectrum", "range"],
        `${first} is not below ${last}; put the shorter wavelength first`,
      );
    }
    checkValues(["spectrum", "abundances"], spec.spectrum.abundances, ABUNDANCES);
  }
}

function checkAxes(axes: Record<string, Axis>, listedPoints: number): void {
  for (const [name, axis] of Object.entries(axes)) {
    const path = ["axes", name];
    checkKnown(path, name, AXES);
    if (typeof axis === "number") checkValue(path, name, axis);
    else if (Array.isArray(axis))
      for (const [i, value] of axis.entries()) checkValue([...path, i], name, value);
    else for (const end of ["from", "to"] as const) checkValue([...path, end], name, axis[end]);
  }
  for (const name of ["teff", "logg"]) {
    if (!(name in axes))
      throw new SettingError(["axes"], `"${name}" is missing; every grid has teff and logg`);
  }
  const lengths = Object.entries(axes).map(([name, axis]) => ({ name, length: axisLength(name, axis) }));
  const points = lengths.reduce((product, { length }) => product * length, 1) + listedPoints;
  if (points > MAX_POINTS) {
    const factors = lengths.map(({ name, length }) => `${counted(length)} ${name}`).join(" × ");
    throw new SettingError(
      ["axes"],
      `${counted(points)} points (${factors}) are past the limit of ${counted(MAX_POINTS)}; take larger steps, or split the grid`,
    );
  }
}

export function checkFilter(path: Path, filter: ParamFilter, axes: string[]): void {
  if (Object.keys(filter).length === 0) {
    throw new SettingError(path, "this has no condition, so it would match every point");
  }
  for (const [axis, wanted] of Object.entries(filter)) {
    const refuse = (cause: string) => new SettingError([...path, axis], cause);
    checkKnown([...path, axis], axis, AXES);
    if (!axes.includes(axis)) throw refuse(`the grid has no such axis; it has ${axes.join(", ")}`);
    if (typeof wanted === "number" || Array.isArray(wanted)) {
      for (const value of [wanted].flat()) checkValue([...path, axis], axis, value);
    } else if (wanted.min === undefined && wanted.max === undefined) {
      throw refuse('give "min", "max" or both');
    } else if ((wanted.min ?? -Infinity) > (wanted.max ?? Infinity)) {
      throw refuse(`min ${wanted.min} is above max ${wanted.max}, so no point would match`);
    }
  }
}

function checkValues(path: Path, values: Record<string, number>, known: string[]): void {
  for (const [axis, value] of Object.entries(values)) {
    checkKnown([...path, axis], axis, known);
    checkValue([...path, axis], axis, value);
  }
}

function checkKnown(path: Path, axis: string, known: string[]): void {
  if (!known.includes(axis)) throw new SettingError(path, unknownKey(axis, known));
}

function checkValue(path: Path, axis: string, value: number): void {
  const cause = whyOutOfRange(axis, value);
  if (cause) throw new SettingError(path, cause);
}
