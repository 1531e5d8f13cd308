import { type Atmosphere, reshapeAtmosphere, STRUCTURE_COLUMNS } from "../input/atmosphere-file.js";

const DENSITY = STRUCTURE_COLUMNS - 1;
/** Stands for a population of zero, in atoms per gram: just below where TLUSTY zeroes one. */
const LEAST_PER_GRAM = 1;
/** How far, in the natural log, a prediction may leave the range of its neighbours, besides that range's width. */
const OVERSHOOT = 0.1;
/** Of TLUSTY's usual depths, this share lies above a Rosseland depth of 0.03. */
const UPPER_SHARE = 0.57;

/** An atmosphere in natural logs, with populations per gram, which is what varies smoothly between models. */
export interface Shape extends Atmosphere {
  readonly logarithmic: true;
}

/**
 * With `base`, a simpler atmosphere of the model's own point, the shape is the model's ratio to it on its depths.
 * The base carries most of the dependence on the parameters, and hydrostatic balance with it.
 */
export function shapeOf(model: Atmosphere, base?: Atmosphere): Shape {
  const { columns } = model;
  const logs = model.values.map((value, i) => {
    const column = i % columns;
    if (column < STRUCTURE_COLUMNS) return Math.log(value);
    return Math.log(Math.max(value / at(model.values, i - column + DENSITY), LEAST_PER_GRAM));
  });
  const shape: Shape = { logarithmic: true, mass: model.mass.map(Math.log), columns, values: logs };
  if (!base) return shape;
  const moved = onMasses(shape, base.mass.map(Math.log));
  return { ...moved, values: withBase(moved, base, -1) };
}

export function inverseOf(ratio: Shape): Shape {
  return { ...ratio, values: ratio.values.map((log) => -log) };
}

/** The weighted mean of shapes: on the depths of `base` if they are ratios, or else on their own mean depths. */
export function interpolateShapes(shapes: Shape[], weights: number[], base?: Atmosphere): Atmosphere {
  const depths = (base ?? shapes[0])?.mass.length ?? 0;
  const columns = shapes[0]?.columns ?? STRUCTURE_COLUMNS;
  const alike = shapes.map((shape) => onDepthCount(shape, depths));
  const mean = (part: "mass" | "values") =>
    boundedMean(
      alike.map((shape) => shape[part]),
      weights,
    );
  const mass = base?.mass ?? mean("mass").map(Math.exp);
  const logs = { mass, columns, values: mean("values") };
  return fromLogs(base ? { ...logs, values: withBase(logs, base, 1) } : logs);
}

/** An atmosphere on other column masses. */
export function onDepths(atmosphere: Atmosphere, mass: Float64Array): Atmosphere {
  return fromLogs({ ...onMasses(shapeOf(atmosphere), mass.map(Math.log)), mass });
}

/** An atmosphere whose upper depths lie lower by up to `shift` of a step. Its top and its photosphere stay. */
export function onShiftedDepths(atmosphere: Atmosphere, shift: number): Atmosphere {
  const upper = Math.round(UPPER_SHARE * atmosphere.mass.length);
  const mass = atmosphere.mass.map((own, depth, all) =>
    depth < upper ? own * (at(all, depth + 1) / own) ** (shift * Math.sin((Math.PI * depth) / upper)) : own,
  );
  return onDepths(atmosphere, mass);
}

/** All that a seed needs of a grey atmosphere. */
export function structureOf(grey: Atmosphere): Atmosphere {
  return reshapeAtmosphere(grey, grey.mass.length, STRUCTURE_COLUMNS);
}

function fromLogs({ mass, columns, values: logs }: Atmosphere): Atmosphere {
  const values = logs.map((log, i) => {
    const column = i % columns;
    return Math.exp(column < STRUCTURE_COLUMNS ? log : log + at(logs, i - column + DENSITY));
  });
  return { mass, columns, values };
}

function boundedMean(rows: Float64Array[], weights: number[]): Float64Array {
  return (rows[0] ?? new Float64Array()).map((_, i) => {
    let [sum, least, most] = [0, Infinity, -Infinity];
    for (let row = 0; row < rows.length; row++) {
      const value = rows[row]?.[i] ?? 0;
      sum += value * (weights[row] ?? 0);
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    const margin = most - least + OVERSHOOT;
    return Math.min(Math.max(sum, least - margin), most + margin);
  });
}

function withBase({ columns, values }: Atmosphere, base: Atmosphere, sign: 1 | -1): Float64Array {
  const logs = shapeOf(base).values;
  return values.map((value, i) => {
    const column = i % columns;
    if (column >= base.columns) return value;
    return value + sign * at(logs, Math.floor(i / columns) * base.columns + column);
  });
}

/** Beyond its own depths, a shape goes on along its last interval. */
function onMasses(shape: Shape, logMass: Float64Array): Shape {
  const last = shape.mass.length - 1;
  const positions = logMass.map((wanted) => {
    const above = Math.min(
      Math.max(
        shape.mass.findLastIndex((own) => own <= wanted),
        0,
      ),
      last - 1,
    );
    return above + (wanted - at(shape.mass, above)) / (at(shape.mass, above + 1) - at(shape.mass, above));
  });
  return sample(shape, positions);
}

function onDepthCount(shape: Shape, depths: number): Shape {
  const last = shape.mass.length - 1;
  if (last === depths - 1) return shape;
  return sample(
    shape,
    Float64Array.from({ length: depths }, (_, depth) => (depth * last) / (depths - 1)),
  );
}

/** Linear interpolation at fractional depth indices. */
function sample(shape: Shape, positions: Float64Array): Shape {
  const read = (source: Float64Array, stride: number) =>
    new Float64Array(positions.length * stride).map((_, i) => {
      const position = at(positions, Math.floor(i / stride));
      const above = Math.min(Math.max(Math.floor(position), 0), shape.mass.length - 2);
      const first = at(source, above * stride + (i % stride));
      return first + (position - above) * (at(source, (above + 1) * stride + (i % stride)) - first);
    });
  return { ...shape, mass: read(shape.mass, 1), values: read(shape.values, shape.columns) };
}

function at(values: Float64Array, index: number): number {
  return values[index] ?? Number.NaN;
}
