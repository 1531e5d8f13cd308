import { CsvError, parse } from "csv-parse/sync";
import { messageOf } from "../../shared/runtime/errors.js";
import type { Fields } from "../declarations.js";
import { documentReader, findAxes, isObject, mightHoldAxis, neededAxes, type Row, rowOf } from "./fields.js";
import type { Lines } from "./lines.js";

/** A row, and the index of the line after it. */
export type LineRow = Row & { next: number };

/** In the order in which they are tried on a header. A space stands for any run of blanks. */
const DELIMITERS = ["\t", ";", ",", "|", " "];
const HEADER_WITHIN_LINES = 1000;
/** A quote that stays open for longer is taken for a typing mistake. */
const MOST_LINES_IN_A_ROW = 20;
/** csv-parse is slow to start, so it is given many lines at once. */
const LINES_AT_ONCE = 500;
/** Empty rows, and the horizontal lines of a text table. */
const BLANK = /^[\s,;|"]*$|^[\s|+=-]+$/;
/** A spreadsheet's #N/A or #REF! in the first column does not start a comment. */
const COMMENT = /^\s*#(?!N\/A|[A-Z]+(\/0)?[!?])/;
const SUMMARY = /^\s*((grand |sub)?totals?|sum|mean|average|median):?\s*$/i;

interface Header {
  delimiter: string;
  width: number;
  isComment: boolean;
  places: [axis: string, column: number][];
  unread: [heading: string, column: number][];
}

/** The rows of a table or of JSON Lines. A line that cannot be read gives one bad row, and the rest are still read. */
export function rowsOf(lines: Lines, fileName: string, fields: Fields): Generator<LineRow> {
  const isJson = lines.slice(0, 10).some((line) => /^\s*(\[\s*)?\{\s*("|$)/.test(line));
  return (isJson ? jsonRows : tableRows)(lines, fileName, fields);
}

function* jsonRows(lines: Lines, fileName: string, fields: Fields): Generator<LineRow> {
  const read = documentReader(fields);
  for (let i = 0; i < lines.length; i++) {
    const line = lines.at(i);
    if (line.trim() === "" || line.startsWith("#")) continue;
    const origin = `${fileName}, line ${i + 1}`;
    let row: Row;
    try {
      const document = JSON.parse(line);
      row = isObject(document)
        ? read(document, origin)
        : { origin, cause: "give one JSON object on each line" };
    } catch (error) {
      row = { origin, cause: `give one JSON object on each line (${messageOf(error)})` };
    }
    yield { ...row, next: i + 1 };
  }
}

function* tableRows(lines: Lines, fileName: string, fields: Fields): Generator<LineRow> {
  const originOf = (i: number) => `${fileName}, line ${i + 1}`;
  let header: Header | undefined;
  let hasRows = false;
  let parsed = { from: 0, to: 0, rows: [] as string[][] };
  let headerFault: LineRow | undefined;
  for (let i = 0; i < lines.length; i++) {
    const line = lines.at(i);
    if (BLANK.test(line)) continue;
    const isComment = COMMENT.test(line);
    let row: Row | undefined;
    let span = 1;
    if (header && !isComment) {
      if (i >= parsed.to) {
        const some = lines.slice(i, i + LINES_AT_ONCE);
        const rows = header.delimiter === " " ? undefined : parseCsv(some.join("\n"), header.delimiter);
        parsed = { from: i, to: i + some.length, rows: rows?.length === some.length ? rows : [] };
      }
      const ready = parsed.rows[i - parsed.from];
      const record = ready ? { cells: ready, span } : recordAt(lines, i, header);
      span = record.span;
      row = tableRow(record.cells, header, fields, originOf(i));
    }
    if (row && "params" in row) hasRows = true;
    else {
      // The last header counts: a title may pass for one, and files that were joined have several.
      const found = (!isComment || (!hasRows && (header?.isComment ?? true))) && headerOf(line, fields);
      if (typeof found === "object") {
        header = found;
        parsed = { from: 0, to: 0, rows: [] };
        continue;
      }
      if (found && !header) headerFault = { origin: originOf(i), cause: found, next: lines.length };
      if (!header && i >= HEADER_WITHIN_LINES) break;
      if (!row || (!hasRows && isUnits(line))) continue;
    }
    i += span - 1;
    yield { ...row, next: i + 1 };
  }
  if (header || lines.slice(0, HEADER_WITHIN_LINES).every((line) => BLANK.test(line))) return;
  const names = neededAxes(fields).map((axis) => fields[axis] || axis);
  yield headerFault ?? {
    origin: fileName,
    cause: `no line is a header with the columns ${names.join(", ")}. Add one, or say under "fields:" which column holds each axis`,
    next: lines.length,
  };
}

/** The header that this line is, or why a line that looks like one cannot be used. */
function headerOf(line: string, fields: Fields): Header | string | undefined {
  const text = line.replace(/^\s*#+ */, "");
  let headerFault: string | undefined;
  for (const delimiter of DELIMITERS) {
    if (delimiter !== " " && !text.includes(delimiter)) continue;
    // Between blanks, "log g" and "Teff (K)" are still one column each.
    const joined =
      delimiter === " " ? text.replace(/(?<=(?:^|\s)log)\s+|(?<=\w)\s+(?=\(|\[[^\]/]*\]|\[km)/gi, "") : text;
    const names = cellsOf(joined, delimiter) ?? [];
    const places = findAxes(names, fields);
    if (typeof places === "string") headerFault ??= places;
    else if (places && neededAxes(fields).every((axis) => places.has(axis))) {
      const read = new Set(places.values());
      const unread = names.flatMap((name, column): Header["unread"] =>
        !read.has(column) && mightHoldAxis(name) ? [[name.trim(), column]] : [],
      );
      return { delimiter, width: names.length, isComment: text !== line, places: [...places], unread };
    }
  }
  return headerFault;
}

function isUnits(line: string): boolean {
  return /(^|[\s,;|"[(])(K|-)($|[\s,;|"\])])/.test(line) && !/(?<![a-z^-])\d/i.test(line);
}

/** A quoted cell may hold line ends. */
function recordAt(lines: Lines, i: number, { delimiter, width }: Header) {
  const cells = cellsOf(lines.at(i), delimiter);
  for (let span = 2; !cells && span <= MOST_LINES_IN_A_ROW; span++) {
    if (!lines.at(i + span - 1).includes('"')) continue;
    const longer = parseCsv(lines.slice(i, i + span).join("\n"), delimiter);
    if (longer?.length === 1 && longer[0]?.length === width) return { cells: longer[0], span };
  }
  return { cells, span: 1 };
}

function cellsOf(line: string, delimiter: string): string[] | undefined {
  if (delimiter !== " ") return line.includes('"') ? parseCsv(line, delimiter)?.[0] : line.split(delimiter);
  const cells = line.matchAll(/"((?:[^"\\]|\\.)*)"(?!\S)|'([^']*)'(?!\S)|(\S+)/g);
  return [...cells].map(([, double, single, bare]) => (double ?? single ?? bare) as string);
}

/** Undefined if the quotes do not pair. Only a cell that starts with a quote is quoted, so 5" is text. */
function parseCsv(text: string, delimiter: string): string[][] | undefined {
  const options = { delimiter, record_delimiter: "\n", relax_column_count: true, trim: true };
  try {
    return parse(text, { ...options, relax_quotes: !text.includes("\n") });
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

function tableRow(cells: string[] | undefined, header: Header, fields: Fields, origin: string): Row {
  if (!cells) return { origin, cause: "a quote is not closed" };
  const { delimiter, width, places, unread } = header;
  if (cells[0] !== undefined && SUMMARY.test(cells[0]))
    return { origin, cause: `the row "${cells[0]}" sums up other rows, so it is no star` };
  // Empty cells at the end may be left out or added, except between blanks, where the others would shift.
  if (delimiter === " " ? cells.length !== width : cells.slice(width).some((cell) => cell.trim() !== "")) {
    const hint = delimiter === "," ? "; quote a number with a decimal comma, or write it with a point" : "";
    return { origin, cause: `the header has ${width} columns, and this row ${cells.length}${hint}` };
  }
  return rowOf(
    places.map(([axis, column]) => [axis, cells[column]]),
    new Map(unread.map(([heading, column]) => [heading, cells[column]?.trim() ?? ""])),
    fields,
    origin,
  );
}
