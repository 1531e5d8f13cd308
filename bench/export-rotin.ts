import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { sampleAt } from "../analysis/resample.js";
import type { Spectrum } from "../shared/domain/spectrum.js";

/** The broadening program of the SYNSPEC distribution: `$ROTIN`, or else `$TLUSTY/synspec/rotin.exe`. */
export function rotinPath(): string {
  const { ROTIN, TLUSTY } = process.env;
  const path = ROTIN || (TLUSTY && join(TLUSTY, "synspec", "rotin.exe"));
  if (!path || !existsSync(path)) throw new Error("ROTIN was not found. Set ROTIN to its executable.");
  return resolve(path);
}

/** Writes a spectrum as SYNSPEC does, as NAME.7 and a coarser NAME.17. */
export function writeForRotin(folder: string, name: string, { wavelength, flux, continuum }: Spectrum): void {
  const lines = (values: Float64Array) =>
    Array.from(
      wavelength,
      (at, i) => `${at.toFixed(5).padStart(12)}${values[i]!.toExponential(5).padStart(15)}\n`,
    );
  writeFileSync(join(folder, `${name}.7`), lines(flux).join(""));
  const coarse = lines(continuum).filter((_, i) => i % 100 === 0 || i === wavelength.length - 1);
  writeFileSync(join(folder, `${name}.17`), coarse.join(""));
}

interface RotinJob {
  vsini: number;
  fwhm: number;
  /** Of the output, in Å; negative keeps the wavelengths of the input. */
  step: number;
  /** The step of its integrals, in Å. */
  chard: number;
  range: readonly number[];
  normalize?: boolean;
}

/** A negative v sin i stops ROTIN from raising a small one. */
export function rotinInput(name: string, out: string, job: RotinJob): string {
  const { vsini, fwhm, step, chard, range, normalize } = job;
  return `'${name}.7' '${name}.17' '${out}'
${-(vsini || 1e-3)} ${chard} ${step}
${fwhm} ${step} 0
${range.join(" ")} ${normalize ? 1 : 0}
`;
}

/** The columns of a text file of ROTIN's or of ours. */
export function readColumns(path: string): Spectrum {
  const rows = readFileSync(path, "utf8")
    .split("\n")
    .filter((line) => /^ *\d/.test(line))
    .map((line) => line.trim().split(/ +/).map(Number));
  const column = (i: number) => Float64Array.from(rows, (row) => row[i] ?? 1);
  return { wavelength: column(0), flux: column(1), continuum: column(2) };
}

/** The largest relative difference in flux, over our wavelengths. */
export function largestDifference(ours: Spectrum, rotin: Spectrum): number {
  const { flux } = sampleAt(rotin, ours.wavelength);
  return flux.reduce((largest, value, i) => Math.max(largest, Math.abs(ours.flux[i]! / value - 1)), 0);
}
