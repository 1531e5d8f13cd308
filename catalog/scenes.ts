import { createWriteStream } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join, normalize } from "node:path";
import { pipeline } from "node:stream/promises";
import { unzipSync } from "fflate";
import { DamagedFile, InputError } from "../shared/errors.js";
import { type FileRef, SpectrumFile } from "../shared/records.js";
import { readRecipe } from "../shared/store/recipes.js";
import type { Store } from "../shared/store/store.js";
import type { Story } from "./story.js";

/** The inputs and logs of one run, by file name. */
export async function readScene(store: Store, scene: FileRef): Promise<Record<string, Uint8Array>> {
  return unzipSync(await store.files.read(scene));
}

/**
 * Writes each kept run of a point into a folder of its own, with the programs and data that it used, so that
 * `sh run.sh` repeats it there. Returns the folders.
 */
export async function writeScenes(store: Store, story: Story, out: string): Promise<string[]> {
  const runs = [
    ...story.model.attempts.map(({ scene, step }, i) => ({
      folder: `${i + 1}-${step.replace(/\W/g, "_")}`,
      scene,
      step: story.model,
    })),
    ...(story.spectrum ? [{ folder: "spectrum", scene: SpectrumFile.Scene, step: story.spectrum }] : []),
  ];
  if ((await readdir(out).catch(() => [])).length > 0) {
    throw new InputError(`${out} is not empty. Name a new folder, so that nothing of yours is overwritten.`);
  }
  const folders: string[] = [];
  for (const { folder, scene, step } of runs) {
    const file = step.files.find(({ name }) => name === scene);
    if (!file) continue;
    const place = async (name: string) => {
      if (normalize(name).startsWith(".."))
        throw new DamagedFile(`${file.name} holds a path that leaves its folder.`);
      await mkdir(dirname(join(out, folder, name)), { recursive: true });
      return join(out, folder, name);
    };
    for (const needed of (await readRecipe(store, step.recipe)).files) {
      await pipeline(store.files.stream(needed), createWriteStream(await place(needed.name)));
    }
    for (const [name, content] of Object.entries(await readScene(store, file)))
      await writeFile(await place(name), content);
    folders.push(join(out, folder));
  }
  return folders;
}
