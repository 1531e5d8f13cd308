import { createReadStream } from "node:fs";
import pMap from "p-map";
import type { Preparation } from "../../engines/engine.js";
import type { Store } from "../../shared/db/store.js";
import { keyOf, sha256, sha256OfFile } from "../../shared/domain/digest.js";
import type { EngineName } from "../../shared/domain/grid-spec.js";
import type { FileRef, Recipe } from "../../shared/domain/records.js";
import { InputError } from "../../shared/runtime/errors.js";

/** Stores files by content: one that a recipe or a runtime names already is not stored again, unless it is damaged. Use it under a hold. */
export class Registrar {
  private readonly byHash = new Map<string, Promise<FileRef>>();
  private readonly hashes = new Map<string, Promise<string>>();

  constructor(private readonly store: Store) {}

  /** Each file is a local path, or its bytes. */
  files(files: Record<string, string | Uint8Array>): Promise<FileRef[]> {
    const entries = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
    return pMap(entries, async ([name, source]) => ({ ...(await this.file(name, source)), name }), {
      concurrency: 8,
    });
  }

  /** `policy` holds what steers the work and does not change its result. */
  async recipe(
    engine: EngineName,
    {
      settings,
      files,
      memoryMb,
    }: Omit<Preparation, "files"> & { files: Record<string, string | Uint8Array> },
    policy: Pick<Recipe, "family" | "defaults" | "start" | "time_limit_s"> = {},
  ): Promise<Recipe> {
    const refs = await this.files(files);
    const runtime = keyOf(refs.map((file) => [file.name, file.sha256]));
    const physics = keyOf(engine, settings, runtime);
    return {
      _id: keyOf(physics, policy),
      engine,
      settings,
      files: refs,
      runtime,
      physics,
      memory_mb: memoryMb,
      ...policy,
    };
  }

  private async file(name: string, source: string | Uint8Array): Promise<FileRef> {
    const hash =
      typeof source === "string"
        ? await memo(this.hashes, source, () => sha256OfFile(source))
        : sha256(source);
    return memo(this.byHash, hash, async () => {
      const { files } = this.store;
      const content = () => (typeof source === "string" ? createReadStream(source) : source);
      const known = await this.find(hash);
      if (known && (await files.whole([known.id])).size === 0) await files.restore(known, content());
      const file = known ?? (await files.write(name, content()));
      if (file.sha256 !== hash)
        throw new InputError(`${source} changed while it was being read. Submit the grid again.`);
      return file;
    });
  }

  private async find(hash: string): Promise<FileRef | undefined> {
    for (const collection of ["runtimes", "recipes"]) {
      const holder = await this.store.db
        .collection(collection)
        .findOne({ "files.sha256": hash }, { projection: { "files.$": 1 } });
      if (holder) return holder.files[0];
    }
    return undefined;
  }
}

function memo<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

export async function saveRecipe(
  store: Store,
  { _id, files, memory_mb, ...recipe }: Recipe,
  grid: string,
): Promise<void> {
  const before = await store.recipes.findOneAndUpdate(
    { _id },
    {
      $setOnInsert: recipe,
      $set: { files, memory_mb },
      $addToSet: { grids: grid },
      $currentDate: { used_at: true },
    },
    { upsert: true },
  );
  await releaseReplaced(store, before?.files, files);
}

/** Lets later submissions do without an installation of their own. */
export async function saveRuntime(store: Store, engine: EngineName, files: FileRef[]): Promise<void> {
  const before = await store.runtimes.findOneAndUpdate(
    { _id: engine },
    { $set: { files } },
    { upsert: true },
  );
  await releaseReplaced(store, before?.files, files);
}

function releaseReplaced(store: Store, before: FileRef[] = [], after: FileRef[]): Promise<void> {
  const kept = new Set(after.map(({ id }) => id));
  return store.files.markUnreferenced(before.map(({ id }) => id).filter((id) => !kept.has(id)));
}
