import { fortranNumbers } from "../input/fortran-numbers.js";

const MAXIMUM_COLUMN = 6;

/** The largest relative change at each depth of each iteration, gathered from fort.9 as it grows. */
export class ChangeLog {
  /** By iteration and depth, top first; null where a change is not finite. Only whole iterations. */
  readonly changes: (number | null)[][] = [];
  /** The largest change of each whole iteration. */
  readonly history: (number | null)[] = [];
  /** The first iteration, whole or not, with a change that is not finite. */
  notFiniteAt: number | undefined;
  private rows: (number | null)[] = [];
  private unfinishedLine = "";

  add(piece: string): this {
    const lines = (this.unfinishedLine + piece).split("\n");
    this.unfinishedLine = lines.pop() ?? "";
    for (const line of lines) {
      if (/^\s*\d/.test(line)) this.addRow(fortranNumbers(line));
    }
    return this;
  }

  get endsMidIteration(): boolean {
    return this.rows.length > 0 || this.unfinishedLine.trim() !== "";
  }

  /** Depths run upwards, so depth 1 closes an iteration. */
  private addRow(numbers: number[]) {
    // TLUSTY's maximum skips NaN, and is 0 for a run full of it: every column must be looked at.
    const isSound = numbers.length > MAXIMUM_COLUMN && numbers.every(Number.isFinite);
    if (!isSound) this.notFiniteAt ??= this.history.length + 1;
    this.rows.push(isSound ? Math.abs(numbers[MAXIMUM_COLUMN] ?? 0) : null);
    if (numbers[1] !== 1) return;
    this.changes.push(this.rows.reverse());
    this.history.push(this.rows.includes(null) ? null : Math.max(...this.rows.map(Number)));
    this.rows = [];
  }
}

/** A depth of the table that closes the log. */
export interface FinalRow {
  massGCm2: number;
  tauRoss: number;
  temperatureK: number;
  gasPressure: number;
  /** Radiative plus convective flux, over σTeff⁴. */
  fluxRatio: number;
}

const FINAL_COLUMNS = 11;

/** The log's last table of the model, top first. Empty if the run never reached it. */
export function readFinalTable(log: string): FinalRow[] {
  const heading = log.lastIndexOf("(RAD+CON)/TOT");
  const rows: FinalRow[] = [];
  if (heading < 0) return rows;
  for (const line of log.slice(heading).split("\n").slice(1)) {
    if (line.trim() === "") continue;
    const numbers = fortranNumbers(line);
    if (numbers[0] !== rows.length + 1) break;
    // Fields that overflow can run together, and then no column can be trusted.
    const column = (i: number) => (numbers.length === FINAL_COLUMNS ? Number(numbers[i]) : Number.NaN);
    rows.push({
      massGCm2: column(1),
      tauRoss: column(2),
      temperatureK: column(3),
      gasPressure: column(6),
      fluxRatio: column(10),
    });
  }
  return rows;
}

/** The value that the log shows for a keyword, if any. In 208 a copy of the keyword file comes first. */
export function readEcho(log: string, name: string): number | undefined {
  const shown = [...log.matchAll(new RegExp(`(?:^|\\s)${name} *= *(\\S+)`, "g"))].at(-1)?.[1];
  return shown === undefined ? undefined : fortranNumbers(shown)[0];
}

/** A stopped Fortran program's error message, or else the last line of its log. */
export function finalMessage(log: string, stderr: string): string {
  const error = /(?:Fortran runtime error|Program received signal|STOP).*/.exec(stderr)?.[0];
  return (error ?? log.slice(-1000).trim().split("\n").at(-1) ?? "").trim().replace(/\s+/g, " ");
}
