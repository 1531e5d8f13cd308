import { existsSync } from "node:fs";
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Recipe } from "../../../shared/domain/records.js";
import type { RunArchive, RunContext } from "../../engine.js";
import { familyOf, LINEARISED_PREFIX, modelSettingsSchema } from "../input/model-settings.js";
import { PRESETS } from "../input/presets.js";

type Points = Record<string, [first: number, last: number]>;

/**
 * The frequency points to linearise, by "lower upper" level. TLUSTY treats all others by ALI, which creeps where
 * helium is optically thick and scatters. The choice changes the path to the solution, and not its equations
 * (Hubeny & Lanz 2017, Paper III, §15.1). With the Lyman continuum's six, these fill the 34 that TLUSTY 205 holds.
 */
const LINEARISED: Record<string, Points> = {
  "data/h1.dat": {},
  "data/he1.dat": { "1 25": [1, 7] },
  "data/he2.dat": { "1 21": [1, 11], "1 2": [15, 19], "1 3": [15, 19] },
};

type Wanted = (lower: number, upper: number) => boolean;

/** The lines that shape the temperature and the ionisation. */
const SKETCHED: Record<string, Wanted> = {
  "data/h1.dat": (lower, upper) => upper <= (lower === 1 ? 8 : 5),
  "data/he1.dat": (lower, upper) =>
    upper <= 5 || ["1 11", "2 8", "4 9", "5 10"].includes(`${lower} ${upper}`),
  "data/he2.dat": (lower, upper) => upper <= (lower <= 2 ? 6 : 5),
};

/** II, JJ, MODE, IFANCY and ICOL, then IFRQ0 and IFRQ1. */
const TRANSITION = /^( *(\d+) +(\d+) +(-?\d+) +-?\d+ +-?\d+) +\d+ +\d+(?= +\d*\.)/gm;
const HYDROGEN_HELIUM = familyOf(PRESETS.hhe);

export function isHydrogenHelium({ family }: Recipe): boolean {
  return family === HYDROGEN_HELIUM;
}

/** A model atom in which the listed transitions have those points linearised, and other ALI lines have none. */
export function linearise(atom: string, points: Points): string {
  return atom.replace(TRANSITION, (record, head, lower, upper, mode) => {
    const range = points[`${lower} ${upper}`] ?? (Number(mode) < 0 ? [0, 0] : undefined);
    return range ? `${head} ${range.join(" ")}` : record;
  });
}

/** A model atom whose other ALI lines are in detailed radiative balance, and so lose the records of their profiles. */
export function thinOut(atom: string, isWanted: Wanted): string {
  const transitions = [...atom.matchAll(TRANSITION)];
  const records = transitions.map(({ index, 2: lower, 3: upper, 4: mode }, i) => {
    const record = atom.slice(index, transitions[i + 1]?.index);
    if (Number(mode) >= 0 || isWanted(Number(lower), Number(upper))) return record;
    return record.slice(0, record.indexOf("\n") + 1).replace(/-\d+/, "0");
  });
  return atom.slice(0, transitions[0]?.index) + records.join("");
}

/** Runs with other atoms: what replaces part of their context, and the files that their archives need. */
interface Atoms extends Pick<RunContext, "settings" | "files"> {
  archive: RunArchive;
}

const written = new Map<string, Atoms>();

/** Copies of the H/He atoms that converge sooner, and for a sketch have few lines. Other atoms have none. */
export async function atomCopies(
  recipe: Recipe,
  context: RunContext,
  forSketch = false,
): Promise<Atoms | undefined> {
  if (!isHydrogenHelium(recipe)) return undefined;
  const key = `${context.scratch} ${recipe._id} ${forSketch}`;
  const known = written.get(key);
  // A cleaner of temporary files may have taken the copies since.
  if (known && Object.keys(known.archive).every((copy) => existsSync(known.files[copy] ?? ""))) return known;
  const folder = await mkdtemp(join(context.scratch, "atoms-"));
  const settings = modelSettingsSchema.parse(context.settings);
  const atoms: Atoms = { settings, files: { ...context.files }, archive: {} };
  for (const ion of settings.deck.ions) {
    const [name = ""] = ion.files;
    const [points, source] = [LINEARISED[name], context.files[name]];
    if (!points || !source) continue;
    const copy = `${LINEARISED_PREFIX}${basename(name)}`;
    const text = linearise(await readFile(source, "latin1"), points);
    const isWanted = forSketch && SKETCHED[name];
    const content = Buffer.from(isWanted ? thinOut(text, isWanted) : text, "latin1");
    await writeFile(join(folder, copy), content);
    ion.files[0] = copy;
    atoms.files[copy] = join(folder, copy);
    atoms.archive[copy] = content;
  }
  written.set(key, atoms);
  return atoms;
}
