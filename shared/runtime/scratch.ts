import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { leftByDeadProcesses, ownerOf } from "./process-mark.js";

const PREFIX = /^stargrid-\w{8}-/;

/** The folders that dead workers of any pipeline left in `root`. */
export async function deadScratchFolders(root: string): Promise<string[]> {
  return (await readdir(root).catch(() => []))
    .filter((name) => PREFIX.test(name) && ownerOf(name.replace(PREFIX, "")) === "dead")
    .map((name) => join(root, name));
}

/** The folders in which one pipeline's workers run programs, one for each node. */
export class Scratch {
  private readonly prefix: string;

  constructor(
    private readonly root: string,
    pipeline: string,
  ) {
    this.prefix = `stargrid-${pipeline.slice(0, 8)}-`;
  }

  folder(node: string): string {
    return join(this.root, this.prefix + node);
  }

  /** Returns whether the folder was missing. */
  async make(node: string): Promise<boolean> {
    return (await mkdir(this.folder(node), { recursive: true, mode: 0o700 })) !== undefined;
  }

  remove(node: string): Promise<void> {
    return rm(this.folder(node), { recursive: true, force: true, maxRetries: 3 });
  }

  /** The nodes of this host that left a folder and are no longer running. */
  deadNodes(): Promise<string[]> {
    return leftByDeadProcesses(this.root, this.prefix);
  }
}
