import { abundanceAxis, ELEMENTS, type Params } from "../../../shared/domain/params.js";
import type { Deck } from "../input/model-settings.js";
import { MARKER_ELEMENT } from "./fort19.js";
import type { SynspecSettings } from "./settings.js";

const Mode = { Absent: 0, Implicit: 1, Explicit: 2 } as const;
/** log10 of a share of all nuclei that changes nothing. */
const NEGLIGIBLE = -12;

type Additions = Pick<SynspecSettings, "abundances" | "abundanceChanges">;

/** The atomic numbers of the elements whose lines a spectrum has. */
export function elementsOf({ atoms }: Deck, { abundances, abundanceChanges }: Additions): Set<number> {
  const named = ELEMENTS.map((_, i) => i + 1).filter(
    (element) => atoms[element - 1]?.mode || abundanceAxis(element) in abundances,
  );
  return new Set([...named, ...abundanceChanges.map(([element]) => element)]);
}

/** The axis of a trace element that has levels in the model, whose populations no abundance of ours could change. */
export function explicitTrace({ atoms }: Deck, abundances: Record<string, number>): string | undefined {
  return atoms
    .flatMap(({ mode }, i) => (mode >= Mode.Explicit ? [abundanceAxis(i + 1)] : []))
    .find((axis) => axis in abundances);
}

/**
 * The model's elements, the trace elements and that of the markers. Every other element is written as absent, for SYNSPEC
 * makes those beyond NATOMS solar.
 */
export function composition(deck: Deck, params: Params, abundances: Record<string, number>) {
  const logNuclei = Math.log10(1 + 10 ** (params.loghe ?? -Infinity));
  const marker = abundanceAxis(MARKER_ELEMENT);
  const logMarker = abundances[marker] ?? params[marker] ?? NEGLIGIBLE + logNuclei;
  const added = { ...abundances, [marker]: logMarker };
  const atoms = ELEMENTS.map((_, i) => {
    const atom = deck.atoms[i] ?? { mode: Mode.Absent, partition: 0 };
    return abundanceAxis(i + 1) in added ? { ...atom, mode: atom.mode || Mode.Implicit } : atom;
  });
  return { deck: { ...deck, atoms }, params: { ...params, ...added }, markerLogShare: logMarker - logNuclei };
}
