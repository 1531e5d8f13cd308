/**
 * Copies of the model atoms that converge sooner. They differ in which frequencies are linearised and in how levels are
 * grouped for that, which changes the path to the solution and not its equations (Hubeny & Lanz 2017, Paper III, §15.1).
 */
import { mkdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { sha256 } from "../../../shared/domain/digest.js";
import type { RunArchive, RunContext, Setup } from "../../engine.js";
import { keywordValue } from "../input/keywords.js";
import { type Ion, LINEARISED_PREFIX, modelSettingsSchema } from "../input/model-settings.js";
import type { Situation } from "./plan.js";

/** How many frequencies are linearised: from the edge of the ground continuum, and around the centres of lines. */
export interface Linearised {
  continuum: number;
  /** By "lower upper" level. */
  lines?: Record<string, number>;
}

/**
 * By "element charge". TLUSTY treats all other frequencies by ALI, which creeps where helium is optically thick and
 * scatters. Together these fill the 34 that TLUSTY 205 holds.
 */
const LINEARISED: Record<string, Linearised> = {
  "1 0": { continuum: 6 },
  "2 0": { continuum: 7 },
  "2 1": { continuum: 11, lines: { "1 2": 5, "1 3": 5 } },
};

type Wanted = (lower: number, upper: number) => boolean;

/** The lines of a coarse run: those that shape the temperature and the ionisation. */
const COARSE_LINES: Record<string, Wanted> = {
  "1 0": (lower, upper) => upper <= (lower === 1 ? 8 : 5),
  "2 0": (lower, upper) => upper <= 5 || ["1 11", "2 8", "4 9", "5 10"].includes(`${lower} ${upper}`),
  "2 1": (lower, upper) => upper <= (lower <= 2 ? 6 : 5),
};

/** II, JJ, MODE, IFANCY and ICOL, then IFRQ0 and IFRQ1. */
const TRANSITION = /^( *(\d+) +(\d+) +(-?\d+) +-?\d+ +-?\d+) +\d+ +\d+(?= +\d*\.)/gm;
/** A line's next record: LCOMP, INTMOD, and NF, the number of its frequencies from one wing to the centre. */
const PROFILE = /\n *[TF] +-?\d+ +(\d+) +\d/;
/** A level's record up to its last field, IMODL. Levels with the same IMODL below −100 form a group. */
const LEVEL = /^(.*'.*' +-?\d+ +[\d.]+ +)0(?![\d.])/gm;
/** From this level up, those of hydrogen are linearised as one. */
const FIRST_GROUPED = 6;

/** Each transition's record, with the records that follow it. */
function mapTransitions(atom: string, change: (record: string, fields: RegExpExecArray) => string): string {
  const transitions = [...atom.matchAll(TRANSITION)];
  const records = transitions.map((fields, i) =>
    change(atom.slice(fields.index, transitions[i + 1]?.index), fields),
  );
  return atom.slice(0, transitions[0]?.index) + records.join("");
}

/** A model atom in which these frequencies are linearised, and no others. The first transition is the ground continuum. */
export function linearise(atom: string, { continuum, lines }: Linearised): string {
  let isFirst = true;
  return mapTransitions(atom, (record, { 0: whole, 1: head, 2: lower, 3: upper, 4: mode }) => {
    const [count, centre] = [lines?.[`${lower} ${upper}`], Number(PROFILE.exec(record)?.[1])];
    let range = [0, 0];
    if (isFirst && continuum > 0) range = [1, continuum];
    else if (count && centre && Number(mode) < 0)
      range = [centre - (count - 1) / 2, centre + (count - 1) / 2];
    isFirst = false;
    return `${head} ${range.join(" ")}${record.slice(whole.length)}`;
  });
}

/** A model atom whose other ALI lines are in detailed radiative balance, and so lose the records of their profiles. */
export function thinOut(atom: string, isWanted: Wanted): string {
  return mapTransitions(atom, (record, { 2: lower, 3: upper, 4: mode }) =>
    Number(mode) >= 0 || isWanted(Number(lower), Number(upper))
      ? record
      : record.slice(0, record.indexOf("\n") + 1).replace(/-\d+/, "0"),
  );
}

/** A hydrogen atom whose upper levels are one group, unless it has groups already. */
function groupUpperLevels(atom: string, levels: number): string {
  if (atom.match(LEVEL)?.length !== levels) return atom;
  let level = 0;
  return atom.replace(LEVEL, (record, head) => (++level >= FIRST_GROUPED ? `${head}-105` : record));
}

function copyOf(atom: string, { element, charge, levels }: Ion, isCoarse: boolean): string {
  const ion = `${element} ${charge}`;
  const linearised = linearise(
    element === 1 ? groupUpperLevels(atom, levels) : atom,
    LINEARISED[ion] ?? { continuum: 0 },
  );
  const isWanted = isCoarse && COARSE_LINES[ion];
  return isWanted ? thinOut(linearised, isWanted) : linearised;
}

/**
 * What replaces part of a run's context, and the files that its archive then needs. Undefined where frequencies are
 * sampled or listed by the user, for their numbers then mean other frequencies.
 */
export async function atomCopies(
  context: RunContext,
  { given }: Pick<Situation, "given">,
  isCoarse = false,
): Promise<{ setup: Setup; archive: RunArchive } | undefined> {
  const settings = modelSettingsSchema.parse(context.settings);
  if (keywordValue(given, "ISPODF") > 0 || settings.deck.frequencies < 0) return undefined;
  const [files, archive] = [{ ...context.files }, {} as RunArchive];
  const folder = join(context.scratch, "atoms");
  await mkdir(folder, { recursive: true });
  for (const ion of settings.deck.ions) {
    const [name] = ion.files;
    const source = name && ion.nonstandard >= 0 && context.files[name];
    if (!name || !source) continue;
    const atom = await readFile(source, "latin1");
    const content = Buffer.from(copyOf(atom, ion, isCoarse), "latin1");
    const copy = `${LINEARISED_PREFIX}${basename(name)}`;
    ion.files[0] = copy;
    files[copy] = join(folder, sha256(content));
    archive[copy] = content;
    // Another slot may be reading an equal copy.
    await writeFileAtomic(files[copy], content, { fsync: false });
  }
  return { setup: { settings, files }, archive };
}
