import { constants, createWriteStream } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { sha256OfFile } from "../domain/digest.js";
import type { FileRef } from "../domain/records.js";
import { leftByDeadProcesses, newMark } from "../runtime/process-mark.js";

const PARTIAL = "partial-";

/** Stored files on this machine's disk, by content. A copy is hashed when first used, and again if it changes. */
export class FileCache<File extends FileRef = FileRef> {
  private readonly folder: string;
  private readonly sound = new Map<string, string>();
  private readonly underWay = new Map<string, Promise<string>>();

  /** `download` must throw unless it gave the file's true content. */
  constructor(
    home: string,
    private readonly download: (file: File) => AsyncIterable<Uint8Array>,
  ) {
    this.folder = join(home, "cache");
  }

  path(file: File): Promise<string> {
    const fetching =
      this.underWay.get(file.sha256) ?? this.fetch(file).finally(() => this.underWay.delete(file.sha256));
    this.underWay.set(file.sha256, fetching);
    return fetching;
  }

  async paths(files: File[]): Promise<Record<string, string>> {
    return Object.fromEntries(
      await Promise.all(files.map(async (file) => [file.name, await this.path(file)])),
    );
  }

  /** The path of a sound copy, if there is one already. */
  async existing(file: FileRef): Promise<string | undefined> {
    return (await isSound(this.pathOf(file), file)) ? this.pathOf(file) : undefined;
  }

  /** Removes the downloads that a dead process left unfinished. */
  async removeLeftovers(): Promise<void> {
    for (const mark of await leftByDeadProcesses(this.folder, PARTIAL))
      await rm(join(this.folder, PARTIAL + mark), { force: true });
  }

  private pathOf(file: FileRef): string {
    return join(this.folder, encodeURIComponent(file.sha256));
  }

  private async fetch(file: File): Promise<string> {
    const path = this.pathOf(file);
    let stamp = await stampOf(path);
    if (!stamp || (stamp !== this.sound.get(path) && !(await isSound(path, file)))) {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const partial = join(this.folder, PARTIAL + newMark());
      try {
        await pipeline(this.download(file), createWriteStream(partial, { mode: 0o500 }));
        await rename(partial, path);
      } finally {
        await rm(partial, { force: true });
      }
      stamp = await stampOf(path);
    }
    this.sound.set(path, stamp);
    return path;
  }
}

/** Any file may be a program, so a copy that has lost its mode is fetched again too. */
async function isSound(path: string, file: FileRef): Promise<boolean> {
  try {
    const executable = ((await stat(path)).mode & constants.S_IXUSR) !== 0;
    return executable && (await sha256OfFile(path)) === file.sha256;
  } catch {
    return false;
  }
}

function stampOf(path: string): Promise<string> {
  return stat(path).then(
    ({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`,
    () => "",
  );
}
