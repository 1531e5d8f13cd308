import type { Stats } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { matchesFilter, type Params } from "../../shared/domain/params.js";
import { errorCode, messageOf, OperationalError } from "../../shared/runtime/errors.js";
import type { FileDeclaration } from "../declarations.js";
import type { BadRow } from "./fields.js";
import { Lines } from "./lines.js";
import type { SourcePass } from "./source-pass.js";
import { type LineRow, rowsOf } from "./table.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;
/** Leaves out hidden files, a spreadsheet's locks, and downloads under a temporary name. */
const IN_A_FOLDER = /^[^.~].*\.(csv|tsv|tab|txt|dat|asc|ecsv|jsonl|ndjson)$/i;

interface UnendedLine {
  index: number;
  text: string;
  params: Params;
}

interface FilePosition {
  /** Size and times. A file with another stamp is looked at again. */
  stamp: string;
  /** When we first saw that stamp. */
  seen_at: Date;
  /** What keeps the rest of the file from being fed, if anything does: no room, or a last line without its end. */
  waits_for: "room" | "writer" | null;
  /** The lines that have been fed, and their hash. If they have changed, all are fed again, which does no harm. */
  lines: number;
  digest: string;
  /** A last line that was fed without its line end, and so may yet grow. */
  unended?: UnendedLine | undefined;
  /** Why none of the file is fed. Every pass repeats it until the file or `fields` changes. */
  question?: BadRow | undefined;
  /** The grid's revision when a row was refused. Under another it may be taken. */
  refused_under?: number | undefined;
}

/** Feeds what is new in a file, or in the files of a folder. */
export async function readFiles(pass: SourcePass, declared: FileDeclaration): Promise<void> {
  const unreadable: string[] = [];
  for (const path of await listFiles(declared.path)) {
    try {
      await readOne(pass, declared, path);
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      if (errorCode(error) !== "ENOENT") unreadable.push(messageOf(error));
    }
  }
  if (unreadable.length > 0) throw new OperationalError(`Cannot read every file: ${unreadable.join("; ")}`);
}

async function listFiles(path: string): Promise<string[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [path];
    const names = (await readdir(path)).filter((name) => IN_A_FOLDER.test(name));
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw new OperationalError(
      errorCode(error) === "ENOENT" ? `There is no file or folder ${path}.` : messageOf(error),
    );
  }
}

async function readOne(pass: SourcePass, declared: FileDeclaration, path: string): Promise<void> {
  const stats = await stat(path);
  if (!stats.isFile()) return;
  const { revision } = pass.grid;
  const { state, save } = await pass.position<FilePosition>(path, declared.filter);
  const before = (state?.refused_under ?? revision) === revision ? state : undefined;
  const stamp = stampOf(stats);
  const same = before?.stamp === stamp ? before : undefined;
  const seen_at = same?.seen_at ?? new Date();
  // The file's own time may come from a server whose clock is ahead.
  const untilQuietMs = Math.min(stats.ctimeMs, Number(seen_at)) + declared.quiet_s * 1000 - Date.now();
  if (same?.question) pass.complain(same.question);
  if (same?.waits_for === null) return;
  if (same?.waits_for === "writer" && untilQuietMs > 0) return comeBack(pass, path, untilQuietMs);
  if ((await pass.room()) === 0) return;

  const lines = await readLines(path, stats);
  const after = await stat(path);
  const changed = stampOf(after) !== stamp;
  // A file that is written over while it is read could give a row made of two.
  if (changed && after.size <= stats.size) return comeBack(pass, path, 1000);
  if (typeof lines === "string") {
    pass.complain({ origin: path, cause: lines });
    await save({ stamp, seen_at, waits_for: null, lines: 0, digest: "" });
    return;
  }

  // "30000,5.2" may be the start of "30000,5.25", so a line without its end waits until the writer has gone quiet.
  const { tail, length: ended } = lines;
  const isOpen = (untilQuietMs > 0 || changed) && !/^\s*(\{.*\})?\s*$/.test(tail);
  let unended = state?.unended && (await followUnended(pass, lines, state.unended));
  if (!isOpen) lines.takeTail();
  const rows = () => wantedRows(lines, path, declared);
  const question = (await pass.unreadColumns()).question(rows());
  if (question) {
    pass.complain(question);
    await save({
      stamp,
      seen_at,
      waits_for: null,
      lines: 0,
      digest: "",
      unended,
      question,
      refused_under: revision,
    });
    return;
  }
  const kept = before && before.digest === lines.digest(before.lines) ? before : undefined;
  const { stoppedAt, refused, last } = await feedRows(pass, rows(), kept?.lines ?? 0, ended);
  if (last && "params" in last && last.provisional)
    unended = { index: ended, text: tail, params: last.params };
  const fed = stoppedAt ?? lines.length;
  await save({
    stamp,
    seen_at,
    waits_for: stoppedAt !== undefined ? "room" : isOpen ? "writer" : null,
    lines: fed,
    digest: lines.digest(fed),
    unended,
    refused_under: refused ? revision : kept?.refused_under,
  });
  if (isOpen) comeBack(pass, path, untilQuietMs);
}

/** Withdraws the point of a line that has grown since it was fed. Returns the line if it is still as it was. */
async function followUnended(pass: SourcePass, lines: Lines, unended: UnendedLine) {
  const { index, text, params } = unended;
  const isLast = index === lines.length;
  const now = isLast ? lines.tail : lines.at(index);
  if (now === text) return isLast ? unended : undefined;
  if (now.startsWith(text)) await pass.withdraw(params);
  return undefined;
}

function* wantedRows(lines: Lines, path: string, { fields, filter }: FileDeclaration): Generator<LineRow> {
  for (const row of rowsOf(lines, path, fields))
    if (!("params" in row) || matchesFilter(row.params, filter)) yield row;
}

/** The lines of a file, or why it has none to give. */
async function readLines(path: string, { size }: Stats): Promise<Lines | string> {
  if (size > MAX_FILE_BYTES)
    return `it is past the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it into files of a folder, or drop columns`;
  const bytes = await readFile(path);
  return bytes.includes(0) ? "this is not UTF-8 text. Save it as CSV in UTF-8" : new Lines(bytes);
}

/**
 * Feeds the rows after the first `from` lines. Only the first `ended` lines have a line end. If the grid runs out of
 * room, `stoppedAt` is the number of lines fed.
 */
async function feedRows(pass: SourcePass, rows: Iterable<LineRow>, from: number, ended: number) {
  let refused = false;
  let room = await pass.room();
  let batch: LineRow[] = [];
  let last: LineRow | undefined;
  const flush = async () => {
    const bad = await pass.take(batch);
    for (const row of bad) pass.complain(row);
    refused ||= bad.length > 0;
    batch = [];
  };
  for (const row of rows) {
    if (row.next <= from) continue;
    last = row.next > ended ? { ...row, provisional: true } : row;
    if (batch.push(last) < room) continue;
    await flush();
    room = await pass.room();
    if (room === 0) return { stoppedAt: row.next, refused, last };
  }
  await flush();
  return { stoppedAt: undefined, refused, last };
}

function comeBack(pass: SourcePass, path: string, ms: number): void {
  pass.notes.push(`${path} may still be being written`);
  pass.againInMs = Math.max(pass.againInMs ?? 0, ms + 50);
}

function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}
