import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { sha256 } from "../shared/domain/digest.js";
import type { Claim } from "../shared/domain/stages.js";
import { messageOf } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";
import { ownerOf } from "../shared/runtime/process-mark.js";
import type { Outcome } from "../stages/stage.js";

/** Finished work on its way to the database. */
export interface PendingResult {
  claim: Claim;
  recipe: string;
  node: string;
  outcome: Outcome;
}

/** Keeps finished work on disk until it is recorded. A file's name is its node and its hash, which exposes a torn write. */
export class Outbox {
  private readonly folder: string;

  constructor(home: string, pipeline: string) {
    this.folder = join(home, "outbox", pipeline);
  }

  /** Returns the file's name. With a full disk the result is still delivered, from memory. */
  async keep(pending: PendingResult): Promise<string> {
    const bytes = serialize(pending);
    const name = `${pending.node}.${sha256(bytes)}`;
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFile(join(this.folder, name), bytes);
    } catch (error) {
      log.warn(`cannot keep a result in ${this.folder}: ${messageOf(error)}`);
    }
    return name;
  }

  async discard(name: string): Promise<void> {
    await rm(join(this.folder, name), { force: true }).catch(() => {});
  }

  /** What dead workers left, and if asked what other hosts keep in a shared home: delivering twice does no harm. */
  async *left(otherHostsToo: boolean): AsyncGenerator<[string, PendingResult]> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      const owner = ownerOf(name);
      if (owner === "alive" || (owner === "unknown" && !otherHostsToo)) continue;
      const bytes = await readFile(join(this.folder, name)).catch(() => undefined);
      if (bytes && name.endsWith(sha256(bytes))) yield [name, deserialize(bytes)];
      else if (bytes) await this.discard(name);
    }
  }
}
