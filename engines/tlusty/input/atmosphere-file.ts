import { InputError } from "../../../shared/runtime/errors.js";
import { fortranNumbers } from "./fortran-numbers.js";

/** Temperature (K), electron density (cm⁻³) and density (g/cm³) come before the level populations (cm⁻³). */
export const STRUCTURE_COLUMNS = 3;

/** The content of a `.7`, top depth first. */
export interface Atmosphere {
  /** Column mass in g/cm². */
  mass: Float64Array;
  /** How many values each depth has. */
  columns: number;
  /** `values[depth * columns + column]`. */
  values: Float64Array;
}

/** Reads a `.7`. The particle density that a negative NUMPAR announces is dropped. Throws `InputError`. */
export function parseAtmosphere(bytes: Uint8Array): Atmosphere {
  if (bytes.subarray(0, 80).includes(0))
    throw new InputError("the model is not plain text; it may be UTF-16 or binary");
  const text = new TextDecoder().decode(bytes);
  if (/^\s*TEFF\s+[\d.]+\s+GRAVITY/.test(text))
    throw new InputError("this is a Kurucz (ATLAS) model, and stargrid reads only TLUSTY's own format");
  const numbers = fortranNumbers(text);
  const [depths = 0, numpar = 0] = numbers;
  const width = Math.abs(numpar);
  const columns = numpar < 0 ? width - 1 : width;
  if (!/^\s*\d+[\s,]+-?\d+[\s,]/.test(text) || depths < 2 || columns < STRUCTURE_COLUMNS) {
    throw new InputError("the model does not begin with its numbers of depths and of values at each depth");
  }
  const start = 2 + depths;
  const end = start + depths * width;
  if (numbers.length < end) {
    throw new InputError(`the model is cut short: it has ${numbers.length} of its ${end} numbers`);
  }
  const body = numbers.slice(start, end);
  return {
    mass: new Float64Array(numbers.slice(2, start)),
    columns,
    values: new Float64Array(numpar < 0 ? body.filter((_, i) => i % width !== STRUCTURE_COLUMNS) : body),
  };
}

/** Undefined for a `.7` that cannot be read, as when its program was stopped while writing it. */
export function parseIfWhole(model: Uint8Array): Atmosphere | undefined {
  try {
    return parseAtmosphere(model);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Writes a `.7` that every version of TLUSTY and SYNSPEC reads, to the seven digits that TLUSTY writes. */
export function formatAtmosphere({ mass, columns, values }: Atmosphere): Uint8Array {
  let text = `${String(mass.length).padStart(5)}${String(columns).padStart(5)}\n${formatRows(mass)}`;
  for (let depth = 0; depth < mass.length; depth++) {
    text += formatRows(values.subarray(depth * columns, (depth + 1) * columns));
  }
  return Buffer.from(text, "latin1");
}

function formatRows(values: Float64Array): string {
  let text = "";
  values.forEach((value, i) => {
    text += value.toExponential(6).padStart(15) + (i % 5 === 4 || i === values.length - 1 ? "\n" : "");
  });
  return text;
}

/** All is finite, the mass rises inwards and the structure is positive. TLUSTY sets tiny populations to zero. */
export function isPhysical({ mass, columns, values }: Atmosphere): boolean {
  return (
    mass.every((value, i) => Number.isFinite(value) && value > (mass[i - 1] ?? 0)) &&
    values.every(
      (value, i) => Number.isFinite(value) && (i % columns < STRUCTURE_COLUMNS ? value > 0 : value >= 0),
    )
  );
}

/** The first `columns` values on another number of depths, interpolated in the log against depth index. */
export function reshapeAtmosphere(from: Atmosphere, depths: number, columns: number): Atmosphere {
  const at = (source: Float64Array, stride: number, depth: number, column: number) => {
    const position = (depth * (from.mass.length - 1)) / (depths - 1);
    const above = source[Math.floor(position) * stride + column] ?? 0;
    const below = source[Math.ceil(position) * stride + column] ?? 0;
    return above ** (1 - (position % 1)) * below ** (position % 1);
  };
  return {
    mass: Float64Array.from({ length: depths }, (_, depth) => at(from.mass, 1, depth, 0)),
    columns,
    values: Float64Array.from({ length: depths * columns }, (_, i) =>
      at(from.values, from.columns, Math.floor(i / columns), i % columns),
    ),
  };
}
