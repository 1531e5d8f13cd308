import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Claim } from "../shared/channel/channel.js";
import { sha256 } from "../shared/digest.js";
import { messageOf } from "../shared/errors.js";
import { log } from "../shared/log.js";
import type { Outcome } from "../stages/stage.js";

/** Finished work on its way to the database. */
export interface Parcel {
  claim: Claim;
  recipe: string;
  node: string;
  outcome: Outcome;
}

/** Keeps finished work on disk until it is recorded. A file's name is its hash, which exposes a torn write. */
export class Outbox {
  private readonly folder: string;

  constructor(home: string, pipeline: string) {
    this.folder = join(home, "outbox", pipeline);
  }

  /** Returns the parcel's name. With a full disk the parcel is still delivered, from memory. */
  async keep(parcel: Parcel): Promise<string> {
    const bytes = serialize(parcel);
    const name = sha256(bytes);
    const partial = join(this.folder, `${name}.part`);
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFile(partial, bytes);
      await rename(partial, join(this.folder, name));
    } catch (error) {
      log.warn(`cannot keep a result in ${this.folder}: ${messageOf(error)}`);
      await rm(partial, { force: true }).catch(() => {});
    }
    return name;
  }

  async discard(name: string): Promise<void> {
    await rm(join(this.folder, name), { force: true }).catch(() => {});
  }

  async *kept(): AsyncGenerator<[string, Parcel]> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      const bytes = await readFile(join(this.folder, name)).catch(() => undefined);
      if (bytes && name.startsWith(sha256(bytes))) yield [name, deserialize(bytes)];
      else await this.discard(name);
    }
  }
}
