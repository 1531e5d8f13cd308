import type { Spectrum } from "../shared/domain/spectrum.js";

const SPACE = 32;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const LETTER_E = 101;
const NEWLINE = 10;
const MAX_BYTES_EACH = 24;
const MAX_EXPONENT = 99;
const POWERS = Float64Array.from({ length: 2 * MAX_EXPONENT + 2 }, (_, i) => Number(`1e${i - MAX_EXPONENT}`));

/** Lines of numbers as bytes. `toExponential` is several times slower, and would take most of an export's time. */
class NumberText {
  private readonly bytes: Buffer;
  private length = 0;
  private power = MAX_EXPONENT;

  constructor(count: number) {
    this.bytes = Buffer.allocUnsafe(count * MAX_BYTES_EACH);
  }

  /** A positive number below 2³¹, with six decimals. */
  fixed(value: number): void {
    const rounded = value + 5e-7;
    const whole = rounded | 0;
    let digits = 1;
    for (let limit = 10; limit <= whole; limit *= 10) digits++;
    this.digits(whole, digits);
    this.bytes[this.length++] = POINT;
    this.digits(((rounded - whole) * 1e6) | 0, 6);
    this.bytes[this.length++] = SPACE;
  }

  /** Seven significant digits, as 1.234567e+08. */
  scientific(value: number): void {
    if (!(value >= 1e-99 && value < 1e99)) {
      this.length += this.bytes.write(`${value.toExponential(6)} `, this.length);
      return;
    }
    // Neighbours have much the same size, so the search starts from the last one.
    let power = this.power;
    while (value < POWERS[power]!) power--;
    while (value >= POWERS[power + 1]!) power++;
    this.power = power;
    let mantissa = ((value / POWERS[power]!) * 1e6 + 0.5) | 0;
    if (mantissa === 1e7) {
      mantissa = 1e6;
      power++;
    }
    const first = (mantissa / 1e6) | 0;
    this.bytes[this.length++] = ZERO + first;
    this.bytes[this.length++] = POINT;
    this.digits(mantissa - first * 1e6, 6);
    this.bytes[this.length++] = LETTER_E;
    this.bytes[this.length++] = power < MAX_EXPONENT ? MINUS : PLUS;
    this.digits(Math.abs(power - MAX_EXPONENT), 2);
    this.bytes[this.length++] = SPACE;
  }

  endLine(): void {
    this.bytes[this.length - 1] = NEWLINE;
  }

  toBuffer(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  private digits(value: number, count: number): void {
    const { bytes, length } = this;
    let rest = value | 0;
    for (let i = length + count - 1; i >= length; i--) {
      const tens = (rest / 10) | 0;
      bytes[i] = ZERO + rest - 10 * tens;
      rest = tens;
    }
    this.length = length + count;
  }
}

/** A line per sample: wavelength, flux and continuum. */
export function tableText({ wavelength, flux, continuum }: Spectrum): Buffer {
  const text = new NumberText(3 * wavelength.length);
  for (let i = 0; i < wavelength.length; i++) {
    text.fixed(wavelength[i]!);
    text.scientific(flux[i]!);
    text.scientific(continuum[i]!);
    text.endLine();
  }
  return text.toBuffer();
}

/** All the values on one line. */
export function rowText(values: Float64Array): Buffer {
  const text = new NumberText(values.length);
  for (let i = 0; i < values.length; i++) text.scientific(values[i]!);
  text.endLine();
  return text.toBuffer();
}
