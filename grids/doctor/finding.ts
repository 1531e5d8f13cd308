import { setTimeout } from "node:timers/promises";
import { counted } from "../../shared/domain/counted.js";

export interface Finding {
  /** A fault needs mending. A note is worth knowing, or will pass by itself. */
  level: "fault" | "note";
  problem: string;
  advice: string;
  /** What `stargrid doctor --mend` does about it. */
  mend?: (() => Promise<unknown>) | undefined;
}

const SECOND_LOOK_MS = 1000;
const MOST_NAMED = 3;

export const BY_MEND = `"stargrid doctor --mend"`;

/**
 * A check of a live system takes several queries, and work moves on between them. So a finding counts only if a
 * second check, a moment later, makes it too.
 */
export async function seenTwice<T>(look: () => Promise<Map<string, T>>): Promise<Map<string, T>> {
  const first = await look();
  if (first.size === 0) return first;
  await setTimeout(SECOND_LOOK_MS);
  return new Map([...(await look())].filter(([key]) => first.has(key)));
}

/** "a; b; c and 7 more". */
export function some(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join("; ") + (more > 0 ? ` and ${counted(more)} more` : "");
}
