import type { Keywords } from "../shared/domain/grid-spec.js";
import type { Params } from "../shared/domain/params.js";
import type { EngineSettings, InputFiles, Preparation } from "./engine.js";

export interface ImportedModel {
  /** Teff, log g, every abundance and vturb. */
  coords: Params;
  /** `coords` without the elements that are all but absent. */
  params: Params;
  /** In the form that the engine's own models have. */
  atmosphere: Uint8Array;
  /** Its input files as the engine writes them, by name. */
  inputFiles: Record<string, Uint8Array>;
  keywords: Keywords;
  /** Its files are the model atoms that were found. */
  model: Preparation & { family: string };
  /** What had to be assumed, and what is lacking. */
  notes: string[];
}

/** Reads models that were computed outside stargrid. Files are named as `inputs` knows them. */
export interface ModelImport {
  largestFileBytes: number;
  /** Reads an input file and its model, or says why they cannot be used. */
  read(inputName: string, modelName: string, inputs: InputFiles): Promise<ImportedModel | { reason: string }>;
  /** How many steps of the cold chain lie between this input and the fullest physics. */
  stepsShort(inputName: string, inputs: InputFiles): Promise<number>;
  /** The files that the spectrum of an imported model needs, and that were not found. */
  missingFiles(settings: EngineSettings): string[];
}
