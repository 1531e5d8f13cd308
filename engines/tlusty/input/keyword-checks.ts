import type { GridSpec, Keywords, Step } from "../../../shared/domain/grid-spec.js";
import { InputError, SettingError } from "../../../shared/runtime/errors.js";
import { ADDED_IN_208, DROPPED_IN_208 } from "./keyword-names.js";
import { checkKeyword, keywordValue } from "./keywords.js";

type Path = (string | number)[];

interface Circumstances {
  chain: Step[];
  hasVturbAxis: boolean;
  version: 205 | 208 | undefined;
}

/** MITER, which TLUSTY never checks. */
const MOST_ITERATIONS = 200;

/** Values that leave nothing to judge, or that make TLUSTY read input which a grid has no way to give it. */
const UNSUPPORTED: Record<string, [isAsked: (value: number) => boolean, why: string]> = {
  NITER: [(value) => value < 1, "a model that is never iterated cannot be judged"],
  ND: [(value) => value < 3, "a model needs at least 3 depths"],
  CHMAX: [(value) => value <= 0, "no run could converge"],
  ICHANG: [(value) => value !== 0, "stargrid fits each starting model to the levels itself"],
  INTRPL: [(value) => value !== 0, "stargrid fits each starting model to the depths itself"],
  IOPTAB: [(value) => value !== 0, "opacity tables are not supported"],
  IHGOM: [(value) => value !== 0, "opacity tables are not supported"],
  IHXENB: [(value) => value !== 0, "these broadening tables are not supported"],
  IWINBL: [(value) => value > 0, "wind albedos are not supported"],
  TRAD: [(value) => value < 0, "irradiation from a file is not supported"],
};

/** Every set of keywords in a grid, with its place in the grid file. */
export function keywordSetsOf(grid: GridSpec, fromTemplate: Keywords): { path: Path; keywords: Keywords }[] {
  const inUse = Object.entries(fromTemplate).filter(([name]) => !(name in grid.model.keywords));
  return [
    { path: ["model", "template"], keywords: Object.fromEntries(inUse) },
    { path: ["model", "keywords"], keywords: grid.model.keywords },
    ...grid.overrides.map(({ keywords }, i) => ({ path: ["overrides", i, "keywords"], keywords })),
    ...(grid.model.chain ?? []).map(({ keywords }, i) => ({
      path: ["model", "chain", i, "keywords"],
      keywords,
    })),
  ];
}

/** Throws `SettingError` for any keyword that TLUSTY would swallow, or that would spoil the verdict. */
export function checkKeywords(
  grid: GridSpec,
  fromTemplate: Keywords,
  { chain, hasVturbAxis, version }: Circumstances,
) {
  const foreign = { 205: ADDED_IN_208, 208: DROPPED_IN_208, any: [] as string[] }[version ?? "any"];
  const final = chain.at(-1);
  for (const { path, keywords } of keywordSetsOf(grid, fromTemplate)) {
    const isTemplate = path[1] === "template";
    const reachesFinal = (name: string) =>
      path[1] === "chain" ? path[2] === chain.length - 1 : !(name in (final?.keywords ?? {}));
    for (const [name, given] of Object.entries(keywords)) {
      const refuse = (message: string) =>
        isTemplate
          ? new SettingError(path, `In the keyword file of ${grid.model.template}: ${message}`)
          : new SettingError([...path, name], message);
      try {
        checkKeyword(name, given);
      } catch (error) {
        throw error instanceof InputError ? refuse(error.message) : error;
      }
      if (foreign.includes(name)) throw refuse(`TLUSTY ${version} has no ${name}, and would ignore it.`);
      const value = keywordValue(keywords, name);
      const [isAsked, why] = UNSUPPORTED[name] ?? [];
      if (isAsked?.(value) && (name !== "NITER" || reachesFinal(name))) {
        throw refuse(`${name}=${given} cannot be used: ${why}.`);
      }
      if (name === "NITER" && value > MOST_ITERATIONS) {
        throw refuse(`NITER=${given} overruns TLUSTY's arrays, which hold ${MOST_ITERATIONS} iterations.`);
      }
      if (name === "VTB" && !isTemplate && (hasVturbAxis || path[1] !== "keywords")) {
        throw refuse(
          "The microturbulence is a parameter of each point: give it as vturb (km/s), and remove VTB.",
        );
      }
      if (name === "HMIX0" && path[1] === "keywords" && grid.model.convection) {
        throw refuse("HMIX0 and model.convection both set the mixing length. Keep one.");
      }
    }
  }
}
