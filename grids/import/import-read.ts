import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { InputFiles } from "../../engines/engine.js";
import type { ImportedModel } from "../../engines/model-import.js";
import { engineWith } from "../../engines/registry.js";
import { type Pair, Unpacker, type UnusedFile } from "./import-files.js";

export type ReadModel = ImportedModel & { file: string };

/**
 * Reads one pair after the other. The steps of a cold chain share their parameters, so the fullest physics comes
 * first. A model's files stay in place until the next model is asked for.
 */
export async function* readModels(
  pairs: Pair[],
  given: InputFiles,
  scratch: string,
): AsyncGenerator<ReadModel | UnusedFile> {
  const { modelImport } = await engineWith("modelImport");
  const folder = await mkdtemp(join(scratch, "stargrid-import-"));
  const unpacker = new Unpacker(given, folder, modelImport.largestFileBytes);
  const inputs = { ...given, locate: unpacker.locate };
  try {
    const ranked = [];
    for (const pair of pairs) {
      const isStart = pair.model.endsWith(".8");
      ranked.push({
        ...pair,
        isStart,
        rank: (await modelImport.stepsShort(pair.input, inputs)) + (isStart ? 3 : 0),
      });
    }
    for (const { input, model, isStart } of ranked.sort((a, b) => a.rank - b.rank)) {
      const read = await modelImport.read(input, model, inputs);
      await unpacker.drop(model);
      if (isStart && "notes" in read)
        read.notes.push(
          "A .8 is where a run starts, so it may be a model of other parameters than its .5 gives.",
        );
      yield { ...read, file: model };
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
