import type { GridSpec, Keywords, Step } from "../shared/domain/grid-spec.js";
import type { Diagnostics, Verdict } from "../shared/domain/model-result.js";
import type { Params } from "../shared/domain/params.js";
import type { Medium, Spectrum } from "../shared/domain/spectrum.js";
import type { DescribedRecipes, Describer } from "./description.js";
import type { GridSupport } from "./grid-support.js";

/** An engine's own description of a calculation, as JSON. All of it enters the result's key. */
export type EngineSettings = Record<string, unknown>;

/** The only way from a name in a user's file to a local path, so that a server can confine it to uploads. */
export interface InputFiles {
  /** A file named relative to the grid file; undefined if there is none. */
  locate(name: string): Promise<string | undefined>;
  /** A file of the TLUSTY installation, such as "data/h1.dat". Absent when `check` has no installation. */
  installed?: (name: string) => Promise<string | undefined>;
}

export interface Preparation {
  settings: EngineSettings;
  /** The programs and data that the calculation reads: a name of the engine's choice, and a local path. */
  files: Record<string, string>;
  /** The memory that one run touches. */
  memoryMb: number;
  /** What the user may not have meant, in sentences. */
  warnings?: string[];
}

export interface PreparedGrid {
  model: Preparation & {
    /** Equal for models that have the same levels, and so can seed one another. */
    family: string;
    /** The value of each axis that a grid may leave out. */
    defaults: Record<string, number>;
  };
  spectrum?: Preparation;
}

/** What every run is given. */
export interface RunContext {
  settings: EngineSettings;
  /** The files of the preparation, by name, as verified local paths. */
  files: Record<string, string>;
  /** A folder of this job's. Each run makes a folder of its own in it, and removes that. */
  scratch: string;
  /** On abort a run ends at once and returns, with the CPU time that it used. */
  signal: AbortSignal;
  silenceMs: number;
  timeLimitMs?: number | undefined;
}

/** The inputs and logs of a run, by file name. With the runtime's files beside them, `sh run.sh` repeats it. */
export type RunArchive = Record<string, Uint8Array>;

export interface StepRequest {
  /** Every axis, with the defaults filled in. */
  params: Params;
  step: Step;
  /** The starting model, as a `.7`. Without one the run starts from a grey atmosphere. */
  start?: Uint8Array | undefined;
  /** Numerical keywords of our choice. Any keyword that the user set, anywhere, wins over them. */
  tuning?: Keywords;
  userKeywords: Keywords;
  /** Is given the largest change of each iteration so far, and ends the run as a runaway by returning true. */
  isHopeless?: (history: number[]) => boolean;
}

export interface StepResult {
  verdict: Verdict;
  /** The last `.7` that the run wrote, converged or not, if it is whole, finite and positive. */
  atmosphere?: Uint8Array;
  /** All keywords that the run had. */
  keywords: Keywords;
  history: (number | null)[];
  fluxError: number | null;
  convective: boolean;
  diagnostics?: Diagnostics;
  cpuS: number;
  wallS: number;
  archive: RunArchive;
}

/** The settings and files of a recipe, as a run is given them. */
export type Setup = Pick<RunContext, "settings" | "files">;

export interface SpectrumRequest {
  /** Of an imported model, whose atoms and keywords are its own and not the grid's. */
  setup?: Setup | undefined;
  params: Params;
  atmosphere: Uint8Array;
  userKeywords: Keywords;
}

/** The spectrum covers the whole range that was asked for, or there is a reason in its place. */
export type SpectrumResult = { cpuS: number; archive: RunArchive } & (
  | { spectrum: Spectrum; range: [number, number]; medium: Medium }
  | {
      reason: string;
      /** The program was killed from outside, so another try may succeed. */
      interrupted?: boolean;
    }
);

/** Physics without a database. A run throws only `NodeFault` or `UnfitNode`; a bad model is a verdict. */
export interface Engine extends GridSupport {
  /**
   * Checks a grid, before any computing, and says what its runs need. `bounds` holds the least and the greatest
   * value of each axis. Throws `SettingError`.
   */
  prepare(
    grid: GridSpec,
    bounds: Record<string, [number, number]>,
    inputs: InputFiles,
  ): Promise<PreparedGrid>;
  /** Says what a model recipe and a spectrum recipe compute, in words and numbers. */
  describe(recipes: DescribedRecipes): Promise<Describer>;
  /** Why the engine can have no model at this point (beyond the Eddington limit, say), if that is known. Cheap. */
  whyImpossible(params: Params): string | undefined;
  /** The steps from a grey atmosphere to the model. The last has the physics that the user asked for. */
  chain(settings: EngineSettings): Step[];
  /** Whether a run gains from a neighbour's model, and takes `tuning`. */
  takesSeeds: boolean;
  runStep(request: StepRequest, context: RunContext): Promise<StepResult>;
  synthesize(request: SpectrumRequest, context: RunContext): Promise<SpectrumResult>;
}
