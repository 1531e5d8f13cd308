// An exponent may lack its letter ("1.0-12"), unless a point follows, which makes it the next number.
const NUMBER = /[+-]?(?:NaN|Inf(?:inity)?|\*+|(?:\d+\.?\d*|\.\d+)(?:[DdEe][+-]?\d+|[+-]\d+(?![.\d]))?)/g;
const ONE_NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:[DdEe]([+-]?\d+)|([+-]\d+))?$/;

/** One number as Fortran writes or reads it. NaN for anything else, a field of asterisks included. */
export function fortranNumber(token: string): number {
  const match = ONE_NUMBER.exec(token);
  return match ? Number(`${match[1]}e${match[2] ?? match[3] ?? 0}`) : Number.NaN;
}

/** The numbers in a program's output, where a negative one may be fused to the field before it. */
export function fortranNumbers(text: string): number[] {
  return (text.match(NUMBER) ?? []).map((token) => Number(token.replace("D", "e")) || fortranNumber(token));
}
