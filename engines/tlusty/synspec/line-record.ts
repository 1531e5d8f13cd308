import { fortranNumber } from "../input/fortran-numbers.js";
import type { State } from "./identify-levels.js";
import { listedLine } from "./line-list.js";

/** The values of a record of `fort.19`. */
export interface LineRecord {
  nanometres: number;
  /** As written, such as "7.01". */
  species: string;
  logGf: number;
  lower: State;
  upper: State;
  isLowerFirst: boolean;
  logRadiative: number;
  logStark: number;
  logVanDerWaals: number;
  /** Of the continuation row: four Stark widths, the two levels' indices, and IPRF. All are 0 without one. */
  widths: number[];
  levels: [lower: number, upper: number];
  profile: number;
}

/** Reads the text of a `ListedLine`. */
export function parseRecord(text: string): LineRecord {
  const words = text.trim().split(/\s+/);
  const at = (column: number) => Number(words[column] ?? 0) || fortranNumber(words[column] ?? "0");
  const first = { energy: Math.abs(at(3)), j: at(4) };
  const second = { energy: Math.abs(at(5)), j: at(6) };
  const isLowerFirst = first.energy <= second.energy;
  return {
    nanometres: at(0),
    species: words[1] as string,
    logGf: at(2),
    lower: isLowerFirst ? first : second,
    upper: isLowerFirst ? second : first,
    isLowerFirst,
    logRadiative: at(7),
    logStark: at(8),
    logVanDerWaals: at(9),
    widths: [11, 12, 13, 14].map(at),
    levels: [at(15), at(16)],
    profile: at(17),
  };
}

export function formatRecord(line: LineRecord): string {
  const states = line.isLowerFirst ? [line.lower, line.upper] : [line.upper, line.lower];
  const values = [
    line.logGf,
    ...states.flatMap(({ energy, j }) => [energy, j]),
    line.logRadiative,
    line.logStark,
    line.logVanDerWaals,
  ].map((value) => Number(value.toFixed(3)));
  const continuation = [...line.widths, ...line.levels, line.profile];
  return listedLine(
    [line.nanometres, line.species, ...values],
    continuation.some(Boolean) ? continuation.map(String) : undefined,
  ).text;
}
