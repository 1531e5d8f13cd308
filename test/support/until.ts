import { setTimeout } from "node:timers/promises";

/** Waits until `look` gives something truthy, and returns that. */
export async function until<T>(look: () => T | Promise<T>, timeoutMs = 60_000): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const seen = await look();
    if (seen) return seen;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for: ${look}`);
    await setTimeout(40);
  }
}
