/** Adds what to do about results that predate a correction of the physics. */
export function withCorrectionAdvice(reason: string): string {
  return `${reason} To correct this, submit or run the grid file again.`;
}
