import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import type { Params } from "../../shared/params.js";
import type { ModelRecord } from "../../shared/records.js";
import { writeCsv } from "./csv-file.js";
import type { ExportJob } from "./format.js";

export const INDEX = "index.csv";
const COLUMNS = ["file", "grid", "engine", "convective", "imported"];
/** File systems allow 255 bytes. */
const MAX_NAME = 200;

interface Entry {
  record: Pick<ModelRecord, "grid" | "engine" | "convective" | "imported">;
  params: Params;
}

/** Names each entry after its parameters, has `write` put it at that path, and lists it in the index. */
export function writeFolder<Item extends Entry>(
  { path, grid }: ExportJob,
  items: AsyncIterable<Item>,
  extension: string,
  write: (path: string, item: Item) => Promise<void>,
): Promise<void> {
  async function* rows() {
    let previous = "";
    let copy = 1;
    for await (const item of items) {
      const { params, record } = item;
      const stem = Object.entries(params)
        .map(([axis, value]) => `${axis}${value}`)
        .join("_")
        .slice(0, MAX_NAME);
      // Imported models may share their parameters. They come one after the other.
      copy = stem === previous ? copy + 1 : 1;
      previous = stem;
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
