export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) console.error(`Warning: ${warning}`);
}
