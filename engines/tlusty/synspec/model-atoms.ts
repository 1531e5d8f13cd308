import { readFile } from "node:fs/promises";
import { LIGHT, RYDBERG_HZ } from "../../physics/constants.js";
import { fortranNumber, fortranNumbers } from "../input/fortran-numbers.js";
import { type Deck, levelCount } from "../input/model-settings.js";

/** A level of a model atom. It may be one J, a term, or a superlevel of many terms. */
export interface Level {
  /** Its place among the model's populations, from 1. Undefined if the `.5` cuts the atom below it. */
  index: number | undefined;
  /** Above the atom's first level, in cm⁻¹. */
  energy: number;
  weight: number;
  /** The principal quantum number. */
  n: number;
  label: string;
  /** By IFWOP: always whole, dissolved in part by the ions' field, or all higher shells merged into one. */
  occupation: "whole" | "dissolving" | "merged";
}

/** The upper limits in cm⁻¹ of the superlevels of each parity. */
export interface EnergyBands {
  even: number[];
  odd: number[];
}

export interface ModelAtom {
  element: number;
  charge: number;
  /** From the first level, in cm⁻¹. */
  ionizationEnergy: number;
  /** All levels of the file, also those that the model leaves out. */
  levels: Level[];
  /** Of an iron-group ion. */
  bands: EnergyBands | undefined;
}

const LEVEL_ROW = /^\s*(\S+?)[\s,]+(\S+?)[\s,]+(\d+)[\s,]+'([^']*)'[\s,]+(-?\d+)/;
const WAVENUMBERS_PER_EV = 8065.544;

/** ENION is in erg, eV, cm⁻¹ or Hz, told apart by size, or 0 for a hydrogenic level (Paper III, § 11.1). */
function inWavenumbers(enion: number, hydrogenic: number): number {
  const size = Math.abs(enion);
  if (size === 0) return hydrogenic;
  if (size <= 1e-7) return enion / 1.986446e-16;
  if (size < 100) return enion * WAVENUMBERS_PER_EV;
  return size < 1e7 ? enion : enion / LIGHT;
}

/** An iron-group atom ends with its numbers of even and odd superlevels, each followed by their limits. */
function parseBands(section: string): EnergyBands | undefined {
  const [evens = 0, ...rest] = section.split("\n").flatMap((row) => fortranNumbers(row).slice(0, 1));
  const odds = rest[evens] ?? 0;
  const bands = { even: rest.slice(0, evens), odd: rest.slice(evens + 1, evens + 1 + odds) };
  return evens > 0 && odds > 0 && bands.odd.length === odds ? bands : undefined;
}

/** Reads the levels and energy bands of a model atom, of which the model has `count` levels from index `first`. */
export function parseModelAtom(
  text: string,
  { element, charge, levels: count }: Pick<Deck["ions"][number], "element" | "charge" | "levels">,
  first: number,
): ModelAtom {
  const [levelRows = "", ...sections] = text.slice(text.indexOf("\n") + 1).split(/^\*.*\n/m);
  const rows = levelRows.split("\n").flatMap((row) => {
    const [, enion, weight = "", n, label = "", ifwop] = LEVEL_ROW.exec(row) ?? [];
    return enion
      ? [
          {
            enion: fortranNumber(enion),
            weight: fortranNumber(weight),
            n: Number(n),
            label,
            ifwop: Number(ifwop),
          },
        ]
      : [];
  });
  const binding = rows.map(({ enion }, i) =>
    inWavenumbers(enion, (RYDBERG_HZ / LIGHT) * ((charge + 1) / (i + 1)) ** 2),
  );
  const ionizationEnergy = binding[0] ?? 0;
  const levels = rows.map(
    ({ weight, n, label, ifwop }, i): Level => ({
      index: i < count ? first + i : undefined,
      energy: ionizationEnergy - (binding[i] as number),
      weight: weight || 2 * (i + 1) ** 2,
      n: n || i + 1,
      label,
      occupation: ifwop < 0 ? "merged" : ifwop === 1 ? "dissolving" : "whole",
    }),
  );
  const hasParities = levels.some(isEven) && !levels.every(isEven);
  const bands = hasParities ? parseBands(sections.at(-1) as string) : undefined;
  return { element, charge, ionizationEnergy, levels, bands };
}

/** The atoms of all ions that have one, in the model's order. */
export async function readModelAtoms(deck: Deck, files: Record<string, string>): Promise<ModelAtom[]> {
  const atoms: ModelAtom[] = [];
  for (const [i, ion] of deck.ions.entries()) {
    const path = files[ion.files[0] as string];
    if (path === undefined) continue;
    const first = levelCount({ ...deck, ions: deck.ions.slice(0, i) }) + 1;
    atoms.push(parseModelAtom(await readFile(path, "latin1"), ion, first));
  }
  return atoms;
}

/** As SYNSPEC tells the parity of a superlevel. */
function isEven({ label }: Level): boolean {
  return label.slice(1, 5) === "even";
}

/** The superlevels of one parity that the model has, with their upper limits. */
export function superlevelsOf({ levels, bands }: ModelAtom, parity: keyof EnergyBands) {
  const own = levels.filter((level) => level.index && isEven(level) === (parity === "even"));
  return (bands?.[parity] ?? []).slice(0, own.length).map((limit, i) => ({ limit, level: own[i] as Level }));
}

/** SYNSPEC's `fort.13` (Paper I, Appendix B, where it is called `fort.57`). Undefined if no ion has superlevels. */
export function formatSuperlevels(atoms: ModelAtom[]): string | undefined {
  const ions = atoms.filter(({ bands }) => bands);
  const rows = ions.flatMap((atom) => [
    `${atom.element} ${atom.charge}`,
    ...(["even", "odd"] as const).flatMap((parity) => {
      const limits = superlevelsOf(atom, parity).map(({ limit }) => limit);
      return [limits.length, ...limits];
    }),
  ]);
  return ions.length > 0 ? `${[ions.length, ...rows].join("\n")}\n` : undefined;
}
