import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { recordQuery } from "../grids/query.js";
import type { Params } from "../shared/domain/params.js";
import type { ModelRecord } from "../shared/domain/records.js";
import { writeCsv } from "./csv-file.js";
import type { ExportJob } from "./format.js";

export const INDEX = "index.csv";
const COLUMNS = ["file", "grid", "engine", "convective", "imported"];
/** File systems allow 255 bytes. */
const MAX_NAME = 200;
const FEW_AXES = 8;

interface Entry {
  record: Pick<ModelRecord, "grid" | "engine" | "convective" | "imported">;
  params: Params;
}

/** Imported models have an axis for each element. Of so many, only those that vary in the grid name a file. */
async function axesInNames({ store, grid }: ExportJob): Promise<string[]> {
  if (grid.axes.length <= FEW_AXES) return grid.axes;
  const $group = Object.fromEntries(grid.axes.map((axis) => [axis, { $addToSet: `$coords.${axis}` }]));
  const values = await store.points
    .aggregate([{ $match: recordQuery(grid) }, { $group: { ...$group, _id: null } }])
    .next();
  return grid.axes.filter((axis) => axis === "teff" || axis === "logg" || values?.[axis].length > 1);
}

/** Names each entry after its parameters, has `write` put it at that path, and lists it in the index. */
export function writeFolder<Item extends Entry>(
  job: ExportJob,
  items: AsyncIterable<Item>,
  extension: string,
  write: (path: string, item: Item) => Promise<void>,
): Promise<void> {
  const { path, grid } = job;
  async function* rows() {
    const named = await axesInNames(job);
    const copies = new Map<string, number>();
    let teff = 0;
    for await (const item of items) {
      const { params, record } = item;
      const stem = Object.entries(params)
        .filter(([axis]) => named.includes(axis))
        .map(([axis, value]) => `${axis}${value}`)
        .join("_")
        .slice(0, MAX_NAME);
      // An imported model may share its parameters with a computed one. Items come in the order of Teff.
      if (params.teff !== teff) copies.clear();
      teff = params.teff;
      const copy = (copies.get(stem) ?? 0) + 1;
      copies.set(stem, copy);
      const file = `${stem}${copy > 1 ? `_${copy}` : ""}${extension}`;
      await write(join(path, file), item);
      const { engine, convective, imported = false } = record;
      yield { ...params, file, grid: record.grid, engine, convective, imported };
    }
  }
  return writeCsv(join(path, INDEX), [...grid.axes, ...COLUMNS], rows());
}

/** The grid and the files that an index lists; undefined if no export wrote it. */
export async function readIndex(path: string): Promise<{ grid: string; files: Set<string> } | undefined> {
  const index = { grid: "", files: new Set<string>() };
  let ours = true;
  try {
    await pipeline(createReadStream(path), parse({ columns: true }), async (rows) => {
      for await (const row of rows) {
        ours &&= Object.keys(row).join().endsWith(COLUMNS.join());
        index.grid = row.grid;
        if (ours) index.files.add(row.file);
      }
    });
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
  return ours && index.files.size > 0 ? index : undefined;
}
