import { createReadStream, createWriteStream } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import type { InputFiles } from "../../engines/engine.js";
import { sha256 } from "../../shared/domain/digest.js";
import { errorCode, InputError, messageOf } from "../../shared/runtime/errors.js";

const MODEL_FILE = /^(.*)\.([578])(\.gz)?$/s;

export const unusedFileSchema = z.object({ file: z.string(), reason: z.string() });
export type UnusedFile = z.infer<typeof unusedFileSchema>;

/** The names of a `.5` and its model, without any ".gz". */
export interface Pair {
  input: string;
  model: string;
}

function stemOf(name: string): string | undefined {
  return MODEL_FILE.exec(name)?.[1];
}

/** Matches each `.5` with the `.7` of its name, or else the `.8`. Names of other kinds are passed over. */
export function pairFiles(names: string[]): { pairs: Pair[]; refused: UnusedFile[] } {
  const groups = new Map<string, Record<string, string>>();
  for (const name of names.toSorted()) {
    const [, stem, kind = ""] = MODEL_FILE.exec(name) ?? [];
    if (stem !== undefined) groups.set(stem, { ...groups.get(stem), [kind]: `${stem}.${kind}` });
  }
  // An export in the tlusty format has `input.5` and `model.7`.
  for (const [stem, group] of groups) {
    const result = basename(stem) === "input" && !group[7] && groups.get(join(dirname(stem), "model"));
    if (!result || result[5] || !group[5]) continue;
    result[5] = group[5];
    groups.delete(stem);
  }
  const pairs: Pair[] = [];
  const refused: UnusedFile[] = [];
  for (const [stem, { 5: input, 7: result, 8: start }] of groups) {
    const model = result ?? start;
    if (input && model) pairs.push({ input, model });
    else if (input) refused.push({ file: input, reason: "There is no .7 or .8 of the same name beside it." });
    else if (model && (result || basename(stem) !== "fort")) {
      const reason = "There is no .5 of the same name beside it to give its parameters and levels.";
      refused.push({ file: model, reason });
    }
  }
  return { pairs, refused };
}

/** The files under some folders, and some single files with their partners. */
export async function listFiles(paths: string[]): Promise<{ names: string[]; refused: UnusedFile[] }> {
  const names = new Set<string>();
  const refused: UnusedFile[] = [];
  const others: string[] = [];
  const orRefuse = (file: string, work: () => Promise<void>) =>
    work().catch((error) => {
      const reason = errorCode(error) === "ENOENT" ? "There is no such file or folder" : messageOf(error);
      refused.push({ file, reason: `${reason}.` });
    });
  const walk = (folder: string): Promise<unknown> =>
    orRefuse(folder, async () => {
      for (const entry of await readdir(folder, { withFileTypes: true })) {
        // macOS leaves a "._" twin of each file in an archive.
        if (entry.name.startsWith(".")) continue;
        if (entry.isDirectory()) await walk(join(folder, entry.name));
        else if (MODEL_FILE.test(entry.name)) names.add(join(folder, entry.name));
      }
    });
  for (const path of paths.map((path) => join(path))) {
    await orRefuse(path, async () => {
      const stem = stemOf(path);
      if ((await stat(path)).isDirectory()) await walk(path);
      else if (stem === undefined) others.push(path);
      else for (const name of await namesakes(path, stem)) names.add(name);
    });
  }
  const stems = new Set([...names].map(stemOf));
  for (const file of others.filter((path) => !stems.has(path.replace(/\.\w+(\.gz)?$/, "")))) {
    const isArchive = /\.(tar|tgz|tar\.gz|zip)$/i.test(file);
    refused.push({ file, reason: isArchive ? "Unpack the archive first." : "It is no .5, .7 or .8 file." });
  }
  return { names: [...names], refused };
}

/** A file and its partners. If the user names a `.8`, it is used instead of the `.7`. */
async function namesakes(path: string, stem: string): Promise<string[]> {
  const kinds = MODEL_FILE.exec(path)?.[2] === "8" ? ["5", "8"] : ["5", "7", "8"];
  const candidates = kinds.map((kind) => `${stem}.${kind}`);
  if (basename(stem) === "model") candidates.push(join(dirname(path), "input.5"));
  const found = [path];
  for (const name of candidates.flatMap((plain) => [plain, `${plain}.gz`]))
    if (await stat(name).catch(() => false)) found.push(name);
  return found;
}

/** Finds a file under its own name or, unpacked into `folder`, under that name with ".gz". */
export class Unpacker {
  private readonly unpacked = new Map<string, string>();

  constructor(
    private readonly inputs: InputFiles,
    private readonly folder: string,
    private readonly largestBytes: number,
  ) {}

  readonly locate = async (name: string): Promise<string | undefined> =>
    this.unpacked.get(name) ?? (await this.inputs.locate(name)) ?? this.unpack(name);

  /** Frees the disk of a file that is not needed again. */
  async drop(name: string): Promise<void> {
    const path = this.unpacked.get(name);
    this.unpacked.delete(name);
    if (path) await rm(path);
  }

  private async unpack(name: string): Promise<string | undefined> {
    const packed = await this.inputs.locate(`${name}.gz`);
    if (packed === undefined) return undefined;
    const path = join(this.folder, sha256(name));
    try {
      await pipeline(
        createReadStream(packed),
        createGunzip(),
        limitedTo(this.largestBytes),
        createWriteStream(path),
      );
    } catch (error) {
      await rm(path, { force: true });
      throw new InputError(`${name}.gz cannot be unpacked: ${messageOf(error)}.`);
    }
    this.unpacked.set(name, path);
    return path;
  }
}

function limitedTo(bytes: number) {
  return async function* (chunks: AsyncIterable<Buffer>) {
    let length = 0;
    for await (const chunk of chunks) {
      length += chunk.length;
      if (length > bytes) throw new InputError(`it holds over ${bytes / 2 ** 20} MB`);
      yield chunk;
    }
  };
}
