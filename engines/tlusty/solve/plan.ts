import type { Keywords, ModelSpec, Step } from "../../../shared/domain/grid-spec.js";
import type { Attempt } from "../../../shared/domain/model-result.js";
import type { Params } from "../../../shared/domain/params.js";

/** Where a run starts. */
export type Source =
  | "grey"
  /** What the run before it wrote. */
  | "latest"
  /** What the sketch before it wrote, corrected by how the neighbours differ from theirs. */
  | "sketch"
  /** Where the last failed run of the final step began. */
  | "origin"
  /** The last intermediate point that converged. */
  | "stone"
  | "neighbours"
  | "nearest"
  | "second nearest";

/** One run, as a remedy asks for it. */
export interface Run {
  step: Step;
  from: Source;
  tuning?: Keywords;
  /** With the atoms whose helium frequencies are linearised. */
  linearised?: boolean;
  /** A cheap likeness of the step, whose result can only start another run. */
  sketch?: boolean;
  /** By what part of a step the upper depths of the "origin" are moved. */
  shift?: number;
  /** It is a second try at the run before, whose start stays the "origin". */
  keepsOrigin?: boolean;
  /** It is ended at a relapse, as a remedy for that is left. */
  endsOnRelapse?: boolean;
  /** An intermediate point. */
  params?: Params;
  /** It only prepares the next run, whatever its verdict. */
  preparatory?: boolean;
  /** If its first change is larger than this, its result is only the start of the next run. */
  restartAbove?: number;
}

/** Whether a run of the final step, if it converges, has made the model. */
export function isBinding({ sketch, restartAbove = Infinity }: Run, history: (number | null)[]): boolean {
  return !sketch && Number(history[0] ?? 0) <= restartAbove;
}

/** The step of a sketch, as its attempt names it. */
export function sketchName({ name }: Step): string {
  return `${name}-sketch`;
}

export function isFinalOrSketch({ step }: Attempt, final: Step): boolean {
  return step === final.name || step === sketchName(final);
}

/** All that the choice of the next run depends on. */
export interface Situation {
  point: Params;
  start: ModelSpec["start"];
  chain: Step[];
  final: Step;
  /** The user asked for mixing-length convection. */
  convection: boolean;
  /** The model has the atoms of the `hhe` preset. */
  isHydrogenHelium: boolean;
  /** The converged models that can seed the point, nearest first. */
  neighbours: { coords: Params; distance: number }[];
  /** How unsure an interpolation of them is; see `krige`. */
  doubt: number;
  /** The runs of this climb of the ladder that came to an end of their own. */
  attempts: Attempt[];
  /** Which starting models are at hand. */
  has: { latest: boolean; origin: boolean; sketch: boolean };
}

/** A row of the ladder. */
export interface Remedy {
  name: string;
  /** It is worth a try even where the grey atmosphere is beyond the Eddington limit. */
  pastEddington?: boolean;
  /** How often one climb may use it; once unless given. */
  times?: number;
  when(situation: Situation): boolean;
  /** The next run, given the remedy's own runs so far; undefined when it has no more. */
  next(situation: Situation, own: Attempt[]): Run | undefined;
}
