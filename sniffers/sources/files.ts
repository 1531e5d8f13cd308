import type { Stats } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, Fault, messageOf } from "../../shared/errors.js";
import { matchesFilter } from "../../shared/params.js";
import type { FileDeclaration } from "../declarations.js";
import type { Intake } from "./intake.js";
import { type LineRow, rowsOf } from "./table.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;
/** Leaves out hidden files, a spreadsheet's locks, and downloads under a temporary name. */
const IN_A_FOLDER = /^[^.~].*\.(csv|tsv|tab|txt|dat|asc|ecsv|jsonl|ndjson)$/i;

interface FilePosition {
  /** A file with another stamp is read from its start. Points that the grid has already do no harm. */
  stamp: string;
  /** When we first saw that stamp. */
  seen_at: Date;
  /** The lines that have been fed. */
  lines: number;
  /** All is fed but a last line that has no end. */
  waits?: boolean;
  done: boolean;
  /** The grid's revision when a row was refused. Under another it may be taken. */
  refused_under?: number | undefined;
}

/** Feeds what is new in a file, or in the files of a folder. */
export async function readFiles(intake: Intake, declared: FileDeclaration): Promise<void> {
  const unreadable: string[] = [];
  for (const path of await listFiles(declared.path)) {
    try {
      await readOne(intake, declared, path);
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      if (errorCode(error) !== "ENOENT") unreadable.push(messageOf(error));
    }
  }
  if (unreadable.length > 0) throw new Fault(`Cannot read every file: ${unreadable.join("; ")}`);
}

async function listFiles(path: string): Promise<string[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [path];
    const names = (await readdir(path)).filter((name) => IN_A_FOLDER.test(name));
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw new Fault(errorCode(error) === "ENOENT" ? `There is no file or folder ${path}.` : messageOf(error));
  }
}

async function readOne(intake: Intake, declared: FileDeclaration, path: string): Promise<void> {
  const stats = await stat(path);
  if (!stats.isFile()) return;
  const { revision } = intake.grid;
  const { state, save } = await intake.position<FilePosition>(path, declared.filter);
  const stamp = stampOf(stats);
  const isSame = state?.stamp === stamp && (state.refused_under ?? revision) === revision;
  const position: FilePosition = isSame ? state : { stamp, seen_at: new Date(), lines: 0, done: false };
  if (position.done) return;
  // The file's own time may come from a server whose clock is ahead.
  const untilQuietMs =
    Math.min(stats.ctimeMs, Number(position.seen_at)) + declared.quiet_s * 1000 - Date.now();
  if (position.waits && untilQuietMs > 0) return comeBack(intake, path, untilQuietMs);
  let room = await intake.room();
  if (room === 0) return;

  const text = stats.size > MAX_FILE_BYTES ? undefined : new TextDecoder().decode(await readFile(path));
  // A file that is written over while it is read could give a row made of two.
  const after = await stat(path);
  if (stampOf(after) !== stamp && (after.size <= stats.size || after.ino !== stats.ino))
    return comeBack(intake, path, 1000);
  if (text === undefined || text.includes("\0")) {
    const cause = text
      ? "this is not UTF-8 text. Save it as CSV in UTF-8"
      : `it is past the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it into files of a folder, or drop columns`;
    intake.complain({ origin: path, cause });
    await save({ ...position, done: true });
    return;
  }

  const lines = text.split(/\r\n?|\n/);
  // "30000,5.2" may be the start of "30000,5.25", so a line without its end waits until the writer has gone quiet.
  const isOpen =
    (untilQuietMs > 0 || stampOf(after) !== stamp) && !/^\s*(\{.*\})?\s*$/.test(lines.at(-1) ?? "");
  if (isOpen) lines.pop();
  let batch: LineRow[] = [];
  const flush = async () => {
    const causes = await intake.take(batch);
    for (const [i, { origin }] of batch.entries()) {
      const cause = causes[i];
      if (!cause) continue;
      intake.complain({ origin, cause });
      position.refused_under = revision;
    }
    position.lines = batch.at(-1)?.next ?? position.lines;
    batch = [];
  };
  for (const row of rowsOf(lines, path, declared.fields)) {
    if (row.next <= position.lines || ("params" in row && !matchesFilter(row.params, declared.filter)))
      continue;
    if (batch.push(row) < room) continue;
    await flush();
    room = await intake.room();
    if (room > 0) continue;
    await save(position);
    return;
  }
  await flush();
  await save({ ...position, lines: lines.length, waits: isOpen, done: !isOpen });
  if (isOpen) comeBack(intake, path, untilQuietMs);
}

function comeBack(intake: Intake, path: string, ms: number): void {
  intake.notes.push(`${path} may still be being written`);
  intake.againInMs = Math.max(intake.againInMs ?? 0, ms + 50);
}

function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}
