import { KELVIN_PER_WAVENUMBER } from "../../physics/constants.js";
import { heliumLevels, isSuperlevel, leastBy, metalLevels } from "./identify-levels.js";
import { LINE_FORMING } from "./layers.js";
import type { ListedLine } from "./line-list.js";
import { formatRecord, type LineRecord, parseRecord } from "./line-record.js";
import { type Level, type ModelAtom, superlevelsOf } from "./model-atoms.js";

/**
 * The INLTE at which SYNSPEC takes the levels of a He I line from its continuation row (HESET), and gives a state
 * above an atom's top level its LTE population against the next ion (NLTSET). Below 6 it overrides the row.
 */
export const INLTE_OWN_LEVELS = 6;
/** SYNSPEC drops the rest of the list after 2,000 rows that name levels (MNLT). Some are left for the user's own. */
const MOST_NAMED = { helium: 500, metals: 1200 };
/** In cm⁻¹. SYNSPEC's constants differ from ours, so an energy stays this far inside the interval meant for it. */
const marginAt = (energy: number) => 0.1 + 1e-4 * energy;

type Interval = [from: number, to: number];

/** SYNSPEC gives a state the first level whose upper limit, midway to the next level, is above its energy. */
function intervalsOf(levels: Level[]): { intervals: Map<Level, Interval>; top: number } {
  const intervals = new Map<Level, Interval>();
  let top = 0;
  levels.forEach((level, i) => {
    const neighbour = levels[i + 1] ?? levels[i - 1] ?? level;
    const limit = level.energy + ((neighbour.energy - level.energy) / 2) * (i + 1 < levels.length ? 1 : -1);
    const margin = marginAt(limit);
    intervals.set(level, [i === 0 ? 0 : top + margin, limit - margin]);
    top = Math.max(top, limit);
  });
  return { intervals, top };
}

/** The value nearest to `wanted` within all the intervals, if they overlap. */
function within(wanted: number, ...intervals: Interval[]): number | undefined {
  const from = Math.max(...intervals.map(([least]) => least));
  const to = Math.min(...intervals.map(([, most]) => most));
  return from <= to ? Math.min(Math.max(wanted, from), to) : undefined;
}

/** The line at other energies. A damping constant of 0 stands for SYNSPEC's estimate from the true upper energy. */
function moved(line: LineRecord, atom: ModelAtom, lower: number, upper: number): LineRecord {
  if (lower === line.lower.energy && upper === line.upper.energy) return line;
  const z = atom.charge + 1;
  const free = (z * z * 109_679) / (atom.ionizationEnergy - line.upper.energy);
  const nSquared = free > 0 && free < 25 ? free : 25;
  const vanDerWaals = atom.element < 21 ? Math.log10(4.5e-9 * (2.5 * (nSquared / z) ** 2) ** 0.4) : 0;
  return {
    ...line,
    lower: { ...line.lower, energy: lower },
    upper: { ...line.upper, energy: upper },
    logStark: line.logStark || Math.log10(1e-8 * nSquared ** 2.5),
    logVanDerWaals: line.logVanDerWaals || vanDerWaals,
  };
}

/**
 * Rewrites the records of a list so that SYNSPEC, run with `INLTE_OWN_LEVELS`, gives each line the populations of
 * its own levels. Returns a function for one pass through a list.
 */
export function withOwnLevels(atoms: ModelAtom[], teff: number): (line: ListedLine) => string {
  const named = { helium: 0, metals: 0 };
  const perWavenumber = KELVIN_PER_WAVENUMBER / (LINE_FORMING * teff) / Math.LN10;
  /** SYNSPEC shares a level's population among its states by weight alone. This adds the Boltzmann factor. */
  const weighted = (line: LineRecord, levelEnergy: number): LineRecord => ({
    ...line,
    logGf: line.logGf - (line.lower.energy - levelEnergy) * perWavenumber,
  });

  const helium = (atom: ModelAtom) => (line: LineRecord) => {
    const [lower, upper] = heliumLevels(atom, line.lower, line.upper);
    if (!lower?.index || named.helium++ >= MOST_NAMED.helium) return line;
    // The shells above a whole atom are in LTE. Those that a cut atom lacks are not, and would give infrared lines
    // emission. Naming the lower level twice gives Planck's source function, which is nearer to the whole atom's.
    const lacking = atom.levels.at(-1)?.index ? 0 : lower.index;
    return { ...weighted(line, lower.energy), levels: [lower.index, upper?.index ?? lacking] } as LineRecord;
  };

  /** The list gives the even state first, and `fort.13` tells SYNSPEC the superlevels of each parity. */
  const ironGroup = (atom: ModelAtom) => {
    const [even, odd] = [superlevelsOf(atom, "even"), superlevelsOf(atom, "odd")];
    return (line: LineRecord) => {
      const own = (line.isLowerFirst ? even : odd).find(({ limit }) => line.lower.energy <= limit);
      return own ? weighted(line, own.level.energy) : line;
    };
  };

  /** SYNSPEC picks levels by energy, and uses only the difference of the two. So both are moved alike. */
  const metal = (atom: ModelAtom) => {
    const identify = metalLevels(atom);
    const present = atom.levels.filter(({ index }) => index);
    const highest = Math.max(...present.map(({ energy }) => energy));
    const { intervals, top } = intervalsOf(present);
    const superlevels = new Set(present.filter(isSuperlevel));
    return (given: LineRecord): LineRecord => {
      const [own, upper] = identify(given.lower, given.upper);
      const { energy } = given.lower;
      const gap = given.upper.energy - energy;
      if (!own?.index && energy > highest) {
        const above = Math.max(energy, top + marginAt(top));
        return moved(weighted(given, above), atom, above, above + gap);
      }
      // A state that the atom skips takes the departure from LTE of the nearest level.
      const lower = own?.index
        ? own
        : (leastBy(present, (level) => Math.abs(level.energy - energy)) as Level);
      const line = lower === own && !superlevels.has(own) ? given : weighted(given, lower.energy);
      const ofLower = intervals.get(lower) as Interval;
      const ofUpper = lower === own && upper ? intervals.get(upper) : undefined;
      const both = ofUpper && within(energy, ofLower, [ofUpper[0] - gap, ofUpper[1] - gap]);
      if (both !== undefined) return moved(line, atom, both, both + gap);
      // With equal energies SYNSPEC takes the opacity from the lower level, and Planck's source function (LINOP).
      const alone = within(energy, ofLower);
      if ((ofUpper || alone === undefined) && named.metals++ < MOST_NAMED.metals) {
        return { ...line, levels: [lower.index as number, (ofUpper ? upper : lower)?.index as number] };
      }
      return alone === undefined ? given : moved(line, atom, alone, alone);
    };
  };

  const rewriters = new Map(
    atoms
      // SYNSPEC finds the levels of H and He II by itself, and keeps an ion of one level in LTE.
      .filter(
        ({ element, charge, levels }) => (element > 2 || (element === 2 && charge === 0)) && levels[1]?.index,
      )
      .map((atom) => [
        100 * atom.element + atom.charge,
        (atom.element === 2 ? helium : atom.bands ? ironGroup : metal)(atom),
      ]),
  );
  return ({ species, text }) => {
    const rewrite = rewriters.get(Math.round(100 * species));
    if (!rewrite) return text;
    const line = parseRecord(text);
    // The user's own choice of levels stands, as does a negative J, which asks for SYNSPEC's approximate NLTE.
    if (line.levels[0] !== 0 || line.lower.j < 0 || line.upper.j < 0) return text;
    const rewritten = rewrite(line);
    return rewritten === line ? text : formatRecord(rewritten);
  };
}
