import type { Stats } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { matchesFilter } from "../../shared/domain/params.js";
import { errorCode, messageOf, OperationalError } from "../../shared/runtime/errors.js";
import type { FileDeclaration } from "../declarations.js";
import type { Intake } from "./intake.js";
import { Lines } from "./lines.js";
import { type LineRow, rowsOf } from "./table.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;
/** Leaves out hidden files, a spreadsheet's locks, and downloads under a temporary name. */
const IN_A_FOLDER = /^[^.~].*\.(csv|tsv|tab|txt|dat|asc|ecsv|jsonl|ndjson)$/i;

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
  /** The last of them, if it had no end. */
  tail?: string | undefined;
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

async function readOne(intake: Intake, declared: FileDeclaration, path: string): Promise<void> {
  const stats = await stat(path);
  if (!stats.isFile()) return;
  const { revision } = intake.grid;
  const { state, save } = await intake.position<FilePosition>(path, declared.filter);
  const before = (state?.refused_under ?? revision) === revision ? state : undefined;
  const stamp = stampOf(stats);
  const same = before?.stamp === stamp ? before : undefined;
  const seen_at = same?.seen_at ?? new Date();
  // The file's own time may come from a server whose clock is ahead.
  const untilQuietMs = Math.min(stats.ctimeMs, Number(seen_at)) + declared.quiet_s * 1000 - Date.now();
  if (same?.waits_for === null) return;
  if (same?.waits_for === "writer" && untilQuietMs > 0) return comeBack(intake, path, untilQuietMs);
  if ((await intake.room()) === 0) return;

  const lines = await readLines(path, stats);
  const after = await stat(path);
  const changed = stampOf(after) !== stamp;
  // A file that is written over while it is read could give a row made of two.
  if (changed && after.size <= stats.size) return comeBack(intake, path, 1000);
  if (typeof lines === "string") {
    intake.complain({ origin: path, cause: lines });
    await save({ stamp, seen_at, waits_for: null, lines: 0, digest: "" });
    return;
  }

  // "30000,5.2" may be the start of "30000,5.25", so a line without its end waits until the writer has gone quiet.
  const { tail } = lines;
  const isOpen = (untilQuietMs > 0 || changed) && !/^\s*(\{.*\})?\s*$/.test(tail);
  if (!isOpen) lines.takeTail();
  const kept = before && before.digest === lines.digest(before.lines) ? before : undefined;
  const grown = before?.tail && lines.at(before.lines - 1);
  if (before?.tail && grown !== before.tail && grown?.startsWith(before.tail)) {
    const cause = `this line was fed as "${before.tail.slice(0, 200)}" and has grown since. If that was no point, exclude it, and raise quiet_s`;
    intake.complain({ origin: `${path}, line ${before.lines}`, cause });
  }
  const { stoppedAt, refused } = await feedLines(intake, declared, path, lines, kept?.lines ?? 0);
  const fed = stoppedAt ?? lines.length;
  await save({
    stamp,
    seen_at,
    waits_for: stoppedAt !== undefined ? "room" : isOpen ? "writer" : null,
    lines: fed,
    digest: lines.digest(fed),
    tail: stoppedAt === undefined && !isOpen ? tail : undefined,
    refused_under: refused ? revision : kept?.refused_under,
  });
  if (isOpen) comeBack(intake, path, untilQuietMs);
}

/** The lines of a file, or why it has none to give. */
async function readLines(path: string, { size }: Stats): Promise<Lines | string> {
  if (size > MAX_FILE_BYTES)
    return `it is past the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it into files of a folder, or drop columns`;
  const bytes = await readFile(path);
  return bytes.includes(0) ? "this is not UTF-8 text. Save it as CSV in UTF-8" : new Lines(bytes);
}

/** Feeds the rows after the first `from` lines. If the grid runs out of room, says how many lines are fed. */
async function feedLines(
  intake: Intake,
  declared: FileDeclaration,
  path: string,
  lines: Lines,
  from: number,
) {
  let refused = false;
  let room = await intake.room();
  let batch: LineRow[] = [];
  const flush = async () => {
    const bad = await intake.take(batch);
    for (const row of bad) intake.complain(row);
    refused ||= bad.length > 0;
    batch = [];
  };
  for (const row of rowsOf(lines, path, declared.fields)) {
    if (row.next <= from || ("params" in row && !matchesFilter(row.params, declared.filter))) continue;
    if (batch.push(row) < room) continue;
    await flush();
    room = await intake.room();
    if (room === 0) return { stoppedAt: row.next, refused };
  }
  await flush();
  return { stoppedAt: undefined, refused };
}

function comeBack(intake: Intake, path: string, ms: number): void {
  intake.notes.push(`${path} may still be being written`);
  intake.againInMs = Math.max(intake.againInMs ?? 0, ms + 50);
}

function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}
