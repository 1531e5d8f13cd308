import { InputError } from "../../../shared/runtime/errors.js";
import { fortranNumber } from "./fortran-numbers.js";

const LINE_WIDTH = 80;
const ITEM = /'[^']*'|"[^"]*"|!.*|[^\s,!]+/g;

interface Line {
  number: number;
  text: string;
  items: RegExpExecArray[];
}

/**
 * Reads a `.5` as Fortran's list input does: the items of a record may span lines, and the rest of its last line
 * is dropped. What Fortran would misread in silence is an `InputError`.
 */
export class ListInput {
  private readonly lines: Line[];
  private row = 0;
  private used = 0;

  constructor(
    text: string,
    private readonly place: string,
  ) {
    this.lines = text
      .split(/\r\n?|\n/)
      .map((line, i) => ({
        number: i + 1,
        text: line,
        items: [...line.matchAll(ITEM)].filter(([item]) => !item.startsWith("!")),
      }))
      .filter((line) => line.items.length > 0 && !/^\s*[*#]/.test(line.text));
  }

  get atEnd(): boolean {
    return this.row >= this.lines.length;
  }

  error(message: string): InputError {
    const line = this.lines[this.row];
    return new InputError(`${this.place}${line ? `, line ${line.number}` : ""}: ${message}`);
  }

  number(what: string): number {
    const item = this.next(what);
    const value = fortranNumber(item);
    if (!Number.isFinite(value)) throw this.error(`${what} must be a number, and is "${item.slice(0, 20)}".`);
    return value;
  }

  integer(what: string): number {
    const value = this.number(what);
    if (!Number.isInteger(value)) throw this.error(`${what} must be a whole number, and is ${value}.`);
    return value;
  }

  flag(what: string): boolean {
    const item = this.next(what);
    if (!/^\.?(t|f|true|false)\.?$/i.test(item)) {
      throw this.error(`${what} must be T or F, and is "${item.slice(0, 20)}".`);
    }
    return /t/i.test(item);
  }

  text(what: string, width: number): string {
    const item = this.next(what);
    const text = (/^(['"])(.*)\1$/.exec(item)?.[2] ?? item).trimEnd();
    if (/['"‘’“”]/.test(text)) throw this.error(`${what} must stand between two plain quotes (').`);
    if (text.length > width) {
      throw this.error(`${what}, "${text}", is too long: TLUSTY keeps only ${width} characters of it.`);
    }
    return text;
  }

  endRecord(): void {
    const line = this.lines[this.row];
    const last = line?.items[this.used - 1];
    if (line && last) {
      const next = line.items[this.used];
      const hasSpareNumber = next !== undefined && Number.isFinite(fortranNumber(next[0]));
      const read = line.text.slice(0, (hasSpareNumber ? next : last).index + 1).trim();
      const comma = /[^\s,]*\d,\d[^\s,]*/.exec(read);
      if (comma && (hasSpareNumber || /[^\s,]\s+[^\s,]/.test(read))) {
        throw this.error(`a comma separates values, so "${comma[0]}" is read as two. Write a decimal point.`);
      }
    }
    this.row++;
    this.used = 0;
  }

  private next(what: string): string {
    if (this.used === this.lines[this.row]?.items.length) this.endRecord();
    const item = this.lines[this.row]?.items[this.used++];
    if (!item) throw this.error(`the file ends where ${what} should be.`);
    if (item.index + item[0].length > LINE_WIDTH) {
      throw this.error(`${what} goes past column ${LINE_WIDTH}, where TLUSTY cuts the line.`);
    }
    return item[0];
  }
}
