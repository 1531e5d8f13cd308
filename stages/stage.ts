import type { RunContext, Setup } from "../engines/engine.js";
import type { Params } from "../shared/domain/params.js";
import type { Failure, FileRef, GridPoint, Neighbour, Progress, Recipe } from "../shared/domain/records.js";

/** A file of an outcome: new bytes, or one that is stored already. */
export type OutputFile = FileRef | { name: string; content: Uint8Array };

/** Unfinished work, to be kept on the source record. It replaces what was kept before. */
export interface Checkpoint {
  data: Record<string, unknown>;
  /** All CPU seconds spent on the record so far, those of `job.progress` included. */
  cpu_s: number;
  files: OutputFile[];
}

/** `data` holds the fields that the stage adds to the next record, or else what it keeps of a failure. */
export type Outcome = Checkpoint & { failure?: Failure };

/** What a stage may ask of the database, directly or through the server. */
export interface StageServices {
  read(file: FileRef): Promise<Uint8Array>;
  /** The nearest models of a family in any grid, nearest first, each key once. */
  nearest(family: string, coords: Params, count: number): Promise<Neighbour[]>;
  /** Stores points of a grid. False once that revision is replaced or deleted: the rest is not wanted. */
  addPoints(grid: string, revision: number, points: GridPoint[]): Promise<boolean>;
}

export interface Job<Source> {
  record: Source;
  recipe: Recipe;
  /** What an earlier try on this record kept: one that was interrupted, lost or failed. */
  progress: Progress | undefined;
  /** Ready to hand to the engine. Once its signal aborts, a stage saves what it has and throws. */
  context: RunContext;
  node: string;
  services: StageServices;
  /** Another recipe than the job's, with its files on this machine. */
  setupOf(recipe: string): Promise<Setup>;
  /** Keeps a checkpoint, and returns its files as stored, so that the next need not send them again. */
  save(checkpoint: Checkpoint): Promise<FileRef[]>;
}

/** A function from one record to the next. The worker looks for a result to reuse before it calls a stage. */
export type Stage<Source> = (job: Job<Source>) => Promise<Outcome>;
