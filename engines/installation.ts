import type { GridSpec } from "../shared/domain/grid-spec.js";
import type { Params } from "../shared/domain/params.js";
import type { PreparedGrid, RunContext } from "./engine.js";

export type TrialContext = Omit<RunContext, "settings" | "files">;

/** The user's own programs and data, for an engine that needs them. */
export interface Installation {
  /** The executables, by their names within the installation. */
  programs: string[];
  /** Says what an installation holds, for messages. */
  layout: string;
  /** Whether an installation may have a file of this name. */
  mayHold(name: string): boolean;
  /** Whether `list` includes such a file. A larger one is stored only with the grids that read it. */
  isListed(name: string, bytes: number): boolean;
  /** The files in a folder: relative name → path. Throws `InputError` with directions if it is no installation. */
  list(folder: string | undefined): Promise<Record<string, string>>;
  /** Starts one of `context.files` with no input. Throws if it cannot run on this machine. */
  selfTest(program: string, context: RunContext): Promise<void>;
  /** Runs the programs briefly on a grid's inputs at one point. Throws `SettingError` with their complaint. */
  trialRun(grid: GridSpec, prepared: PreparedGrid, params: Params, context: TrialContext): Promise<void>;
}
