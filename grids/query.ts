import type { Store } from "../shared/db/store.js";
import type { ParamFilter } from "../shared/domain/params.js";
import type { FileRef, GridRecord } from "../shared/domain/records.js";
import { InputError, NotFoundError } from "../shared/runtime/errors.js";

export async function findGrid(store: Store, name: string): Promise<GridRecord> {
  const grid = await store.grids.findOne({ _id: name, _is_enable: 1 });
  if (grid) return grid;
  const names = await store.grids
    .find({ _is_enable: 1 })
    .limit(20)
    .map(({ _id }) => _id)
    .toArray();
  const others = names.length > 0 ? `It has: ${names.join(", ")}.` : "It has no grids yet.";
  throw new NotFoundError(`The project "${store.settings.project}" has no grid named "${name}". ${others}`);
}

/** The query for a grid's current records that pass a filter, in any `*_out` collection. */
export function recordQuery(grid: GridRecord, filter: ParamFilter = {}): { grid: string; _is_enable: 1 } {
  const conditions = Object.entries(filter).map(([axis, wanted]) => {
    if (!grid.axes.includes(axis)) {
      throw new InputError(
        `The grid "${grid._id}" has no axis ${axis}. Its axes are ${grid.axes.join(", ")}.`,
      );
    }
    if (typeof wanted === "number") return [`params.${axis}`, wanted];
    if (Array.isArray(wanted)) return [`params.${axis}`, { $in: wanted }];
    return [`params.${axis}`, { $gte: wanted.min ?? -Infinity, $lte: wanted.max ?? Infinity }];
  });
  return { grid: grid._id, _is_enable: 1, ...Object.fromEntries(conditions) };
}

export function fileNamed(files: FileRef[], name: string): FileRef {
  const file = files.find((candidate) => candidate.name === name);
  if (!file) throw new NotFoundError(`The record has no file named "${name}".`);
  return file;
}
