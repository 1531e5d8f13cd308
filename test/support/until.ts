import { setTimeout } from "node:timers/promises";

const PAUSE_MS = { least: 25, most: 400 };

/** Waits until `look` gives something truthy, and returns that. A costly look is repeated less often. */
export async function until<T>(look: () => T | Promise<T>, timeoutMs = 60_000): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const beganMs = performance.now();
    const seen = await look();
    if (seen) return seen;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for: ${look}`);
    await setTimeout(Math.min(PAUSE_MS.most, PAUSE_MS.least + 6 * (performance.now() - beganMs)));
  }
}
