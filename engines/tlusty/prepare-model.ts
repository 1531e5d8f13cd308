import type { GridSpec, Keywords, ModelSpec } from "../../shared/domain/grid-spec.js";
import { abundanceAxis, ELEMENTS } from "../../shared/domain/params.js";
import { InputError, SettingError } from "../../shared/runtime/errors.js";
import type { InputFiles, PreparedGrid } from "../engine.js";
import { checkKeywords, keywordSetsOf } from "./input/keyword-checks.js";
import { keywordValue, microturbulenceOf, spellValue } from "./input/keywords.js";
import { findFiles, TABLES_OF_208, tablesFor, withNamesInRun } from "./input/model-files.js";
import { type Deck, familyOf, levelCount, type ModelSettings } from "./input/model-settings.js";
import { PRESETS } from "./input/presets.js";
import { logRatio, SOLAR_205 } from "./input/solar-abundances.js";
import { abundanceWarnings, coldChain, type ModelSource, readTemplate } from "./input/template.js";
import { TLUSTY_PROGRAM, versionOf } from "./installation.js";

const RYBICKI_WARNING =
  "The last step is LTE with IFRYB=1. Where radiation pressure matters, TLUSTY 205 then converges to another model than with its default scheme. Compare a point with IFRYB=0.";

type Bounds = Record<string, [number, number]>;
export type PreparedModel = PreparedGrid["model"] & { settings: ModelSettings };

/** Checks the model half of a grid, and says what its runs need. Throws `SettingError`. */
export async function prepareModel(
  grid: GridSpec,
  bounds: Bounds,
  inputs: InputFiles,
): Promise<PreparedModel> {
  const { model } = grid;
  const sourcePath = ["model", model.template === undefined ? "atoms" : "template"];
  const source = await at(sourcePath, async () =>
    model.template === undefined ? presetOf(model) : readTemplate(model.template, inputs),
  );
  const chain = model.chain ?? coldChain(source);
  checkAxes(grid, bounds, source);
  const program = await inputs.installed?.(TLUSTY_PROGRAM);
  if (inputs.installed && !program)
    throw new SettingError(["engine"], `The installation lacks ${TLUSTY_PROGRAM}.`);
  const version = program === undefined ? undefined : await versionOf(program);
  checkKeywords(grid, source.keywords, { chain, hasVturbAxis: "vturb" in bounds, version });
  const convection = await at(["model", "convection"], async () => convectionKeywords(model));

  const keywordSets = keywordSetsOf(grid, source.keywords).map((set) => set.keywords);
  const paths = [
    ...source.deck.ions.flatMap((ion) => ion.files),
    ...tablesFor(source.deck, keywordSets, version),
  ];
  const { files, missing } = await at(sourcePath, () => findFiles(paths, model.template, inputs));
  if (missing.length > 0) {
    const where = model.template === undefined ? "not" : `neither beside ${model.template} nor`;
    throw new SettingError(
      sourcePath,
      `The model needs files that are ${where} in $TLUSTY: ${missing.join(", ")}.`,
    );
  }
  const ownTables = version === 208 ? await findFiles(TABLES_OF_208, undefined, inputs) : undefined;

  const final = chain.at(-1);
  const endsOnRybicki = [{}, ...grid.overrides.map(({ keywords }) => keywords)].some(
    (keywords) =>
      final?.lte &&
      keywordValue({ ...source.keywords, ...model.keywords, ...keywords, ...final.keywords }, "IFRYB") > 0,
  );
  const deck = withNamesInRun(source.deck);
  return {
    settings: { deck, keywords: { ...source.keywords, ...convection }, chain },
    files: { ...ownTables?.files, ...files, ...(program && { [TLUSTY_PROGRAM]: program }) },
    memoryMb: memoryOf(deck),
    warnings: [
      ...(endsOnRybicki ? [RYBICKI_WARNING] : []),
      ...abundanceWarnings(source, Object.keys(bounds)),
    ],
    family: familyOf(deck),
    defaults: { ...source.abundances, vturb: microturbulenceOf({ ...source.keywords, ...model.keywords }) },
  };
}

async function at<T>(path: string[], work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof InputError ? new SettingError(path, error.message) : error;
  }
}

function presetOf({ atoms = "hhe" }: ModelSpec): ModelSource {
  const deck = PRESETS[atoms];
  const solar = deck.atoms.flatMap(({ mode }, i) =>
    i > 0 && mode !== 0 ? [[abundanceAxis(i + 1), logRatio(SOLAR_205[i] ?? 0)]] : [],
  );
  return { deck, abundances: Object.fromEntries(solar), keywords: {}, lte: false, lines: true };
}

function checkAxes(grid: GridSpec, bounds: Bounds, source: ModelSource) {
  const pathOf = (axis: string) => (grid.axes?.[axis] === undefined ? ["points"] : ["axes", axis]);
  for (const [i, symbol] of ELEMENTS.entries()) {
    const axis = abundanceAxis(i + 1);
    if (!(axis in bounds) || axis in source.abundances) continue;
    const lacks = grid.model.template ?? `The ${grid.model.atoms ?? "hhe"} preset`;
    const preset = PRESETS.hhecno.atoms[i]?.mode ? "atoms: hhecno or " : "";
    throw new SettingError(
      pathOf(axis),
      `${lacks} has no ${symbol}, so ${axis} would change nothing. Use ${preset}a template that has it, or add it to the spectrum alone under spectrum.abundances.`,
    );
  }
}

function convectionKeywords({ convection }: ModelSpec): Keywords {
  if (!convection) return {};
  const mixingLength = convection === true ? 1 : convection;
  spellValue("HMIX0", mixingLength);
  return { HMIX0: mixingLength };
}

/**
 * Peak resident memory in MB, a quarter or so above what 39, 139 and 407 levels touched (35, 54 and 140 MB).
 * Iron lines are given all that a stock build reserves.
 */
export function memoryOf(deck: Deck): number {
  return deck.ions.some((ion) => ion.nonstandard < 0) ? 2048 : Math.ceil(30 + 0.35 * levelCount(deck));
}
