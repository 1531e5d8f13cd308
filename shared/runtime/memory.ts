import { totalmem } from "node:os";

/** The machine's memory, or less where a container or a scheduler sets a limit. */
export function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
