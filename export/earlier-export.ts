import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";

/** Room for the longest header, that of a model with every element. */
const HEAD_BYTES = 32 * 1024;

/** Whether the file at `path` is what this kind of export writes for this grid, and so may be replaced. */
export type Recognizer = (path: string, grid: string) => Promise<boolean>;

export function headOf(path: string): Promise<Buffer> {
  return buffer(createReadStream(path, { end: HEAD_BYTES }));
}
