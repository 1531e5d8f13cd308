import type { Keywords } from "../../../shared/domain/grid-spec.js";
import { abundanceAxis, ELEMENTS, type Params } from "../../../shared/domain/params.js";
import { INPUT } from "../run/run-program.js";
import { spellValue } from "./keywords.js";
import type { Deck, Ion } from "./model-settings.js";

const KEYWORD_FILE = "keywords";
/** The programs take a larger ABN as the sign of a depth-dependent abundance. */
export const LARGEST_ABUNDANCE = 1e6;

export interface InputFlags {
  lte: boolean;
  /** Start from a grey atmosphere, not from fort.8. */
  grey: boolean;
  lines: boolean;
}

/** The `.5` and its keyword file, by name. Every abundance is written, as "solar" differs between versions. */
export function writeInput(deck: Deck, params: Params, flags: InputFlags, keywords: Keywords) {
  const ratios = deck.atoms.map(({ mode }, i) => {
    if (mode === 0) return 0;
    const log = i === 0 ? 0 : params[abundanceAxis(i + 1)];
    if (log === undefined) throw new Error(`The point has no ${abundanceAxis(i + 1)}.`);
    return 10 ** log;
  });
  const scale = Math.min(1, LARGEST_ABUNDANCE / Math.max(...ratios));
  // `exactParams` reads these comments back.
  const exactly = (axis: string) => (axis in params ? `, ${axis}=${params[axis]}` : "");
  const lines = [
    ` ${params.teff} ${params.logg}  ! TEFF, GRAV`,
    ` ${flags.lte ? "T" : "F"} ${flags.grey ? "T" : "F"}  ! LTE, LTGREY`,
    ` '${KEYWORD_FILE}'${params.vturb ? `  ! vturb=${params.vturb}` : ""}`,
    ` ${deck.frequencies}  ! NFREAD`,
    ` ${deck.opacityProject ? -deck.atoms.length : deck.atoms.length}  ! NATOMS`,
    "* mode abn modpf",
    ...deck.atoms.map(
      ({ mode, partition }, i) =>
        ` ${mode} ${((ratios[i] ?? 0) * scale).toExponential(6)} ${partition}  ! ${ELEMENTS[i]}${exactly(abundanceAxis(i + 1))}`,
    ),
    "* iat iz nlevs ilast ilvlin nonstd typion filei",
    ...deck.ions.flatMap((ion) => ionLines(ion, flags.lines)),
    "   0   0   0  -1   0   0 '    ' ' '",
  ];
  return {
    [INPUT]: `${lines.join("\n")}\n`,
    [KEYWORD_FILE]: Object.entries(keywords)
      .map(([name, value]) => `${name}=${spellValue(name, value)}\n`)
      .join(""),
  };
}

function ionLines(ion: Ion, withLines: boolean): string[] {
  const [atom = "' '", ...others] = ion.files.map((name) => `'${name || " "}'`);
  const linesFrom = withLines || ion.last > 0 ? ion.linesFrom : Math.max(100, ion.levels + 1);
  const numbers = [ion.element, ion.charge, ion.levels, ion.last, linesFrom, ion.nonstandard];
  return [
    `${numbers.map((number) => ` ${String(number).padStart(3)}`).join("")} '${ion.label}' ${atom}`,
    ...(ion.extra.length > 0 ? [`   ${ion.extra.join(" ")}`] : []),
    ...others.map((name) => `     ${name}`),
  ];
}
