import { randomBytes } from "node:crypto";
import { mkdir, readdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { errorCode } from "../shared/errors.js";

const host = hostname().replace(/[^\w.-]/g, "_");
/** Tells this process from an earlier one with the same id, as in a restarted container. */
const life = randomBytes(3).toString("hex");
let count = 0;

/** A node's id says which process it is, so that a later worker on the host can see that it has died. */
export function newNodeId(): string {
  return `${host}-${process.pid}-${life}${count++ || ""}`;
}

/** The folders in which one pipeline's workers run programs. */
export class Scratch {
  private readonly prefix: string;

  constructor(
    private readonly root: string,
    pipeline: string,
  ) {
    this.prefix = `stargrid-${pipeline.slice(0, 8)}-`;
  }

  async make(node: string): Promise<string> {
    const folder = join(this.root, this.prefix + node);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  remove(node: string): Promise<void> {
    return rm(join(this.root, this.prefix + node), { recursive: true, force: true, maxRetries: 3 });
  }

  /** The nodes of this host that left a folder and are no longer running. */
  async deadNodes(): Promise<string[]> {
    const start = `${this.prefix}${host}-`;
    return (await readdir(this.root))
      .filter((name) => {
        const [, pid, suffix] =
          (name.startsWith(start) && /^(\d+)-([0-9a-f]+)$/.exec(name.slice(start.length))) || [];
        return (
          suffix !== undefined &&
          !(Number(pid) === process.pid ? suffix.startsWith(life) : isRunning(Number(pid)))
        );
      })
      .map((name) => name.slice(this.prefix.length));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
