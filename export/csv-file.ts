import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify";

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function writeCsv(path: string, columns: string[], rows: AsyncIterable<object>): Promise<void> {
  const cast = { boolean: (value: boolean) => String(value) };
  return pipeline(
    rows,
    stringify({ header: true, columns, cast, escape_formulas: true }),
    createWriteStream(path),
  );
}
