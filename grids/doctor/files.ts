import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import pMap from "p-map";
import type { Store } from "../../shared/db/store.js";
import { counted } from "../../shared/domain/counted.js";
import type { FileRef } from "../../shared/domain/records.js";
import { FILE_NAMERS, unnamedOf } from "../../shared/files/sweep-files.js";
import { inBatches } from "../../shared/runtime/batches.js";
import { DamagedFile } from "../../shared/runtime/errors.js";
import { type Damage, diagnose } from "./damage.js";
import { BY_MEND, type Finding, seenTwice } from "./finding.js";

/** Every file that a record names matches its length and hash. `quick` leaves out the results' own files. */
export async function checkHashes(store: Store, quick: boolean): Promise<Finding[]> {
  const damaged = new Map<string, Damage>();
  for (const { collection, field } of FILE_NAMERS) {
    if (quick && field === "files" && collection.endsWith("_out")) continue;
    const named = store.db.collection(collection).aggregate<Omit<Damage, "collection" | "field">>([
      { $match: { [`${field}.id`]: { $exists: true } } },
      {
        $project: {
          _id: 0,
          file: `$${field}`,
          grids: { $ifNull: ["$grids", ["$grid"]] },
          params: 1,
          imported: 1,
        },
      },
      { $unwind: "$file" },
    ]);
    // In small batches, since the server drops a cursor that has waited ten minutes.
    for await (const batch of inBatches(named.batchSize(200), 200)) {
      const distinct = new Map(batch.map((item) => [item.file.id, item]));
      await pMap(
        distinct.values(),
        async (item) => {
          if (damaged.has(item.file.id) || (await isSound(store, item.file))) return;
          damaged.set(item.file.id, { ...item, collection, field });
        },
        { concurrency: 4 },
      );
    }
  }
  // A record may have dropped its file since it was read.
  for await (const ids of inBatches([...damaged.keys()])) {
    for (const id of await unnamedOf(store, ids)) damaged.delete(id);
  }
  return diagnose(store, [...damaged.values()]);
}

async function isSound(store: Store, file: FileRef): Promise<boolean> {
  try {
    await finished(Readable.from(store.files.stream(file)).resume());
    return true;
  } catch (error) {
    if (error instanceof DamagedFile) return false;
    throw error;
  }
}

/** Every upload, whole or partial, is named by a record or known to the sweep. */
export async function checkOrphans(store: Store): Promise<Finding[]> {
  let waiting = new Set<string>();
  const orphans = await seenTwice(async () => {
    const found = new Map<string, true>();
    waiting = new Set();
    for (const [collection, key] of [
      ["fs.files", "_id"],
      ["fs.chunks", "files_id"],
    ] as const) {
      const stored = store.db
        .collection(collection)
        .find({}, { projection: { _id: 0, [key]: 1 }, sort: { [key]: 1 } })
        .map((row) => String(row[key]));
      for await (const batch of inBatches(stored)) {
        const unnamed = await unnamedOf(store, batch);
        const listed = new Set(await store.files.unreferenced.distinct("_id", { _id: { $in: unnamed } }));
        for (const id of unnamed) listed.has(id) ? waiting.add(id) : found.set(id, true);
      }
    }
    return found;
  });
  const findings: Finding[] = [];
  if (orphans.size > 0) {
    findings.push({
      level: "fault",
      problem: `Stored files that no record names: ${counted(orphans.size)}.`,
      advice: `${BY_MEND} hands them to the patrol, which removes them.`,
      mend: () => store.files.markUnreferenced([...orphans.keys()]),
    });
  }
  if (waiting.size > 0) {
    findings.push({
      level: "note",
      problem: `Uploads that are under way or no longer needed: ${counted(waiting.size)}.`,
      advice: "The patrol removes what is not needed, once the work that was running beside it has ended.",
    });
  }
  return findings;
}
