import { once } from "node:events";
import type { Response } from "express";

/**
 * Sends chunks as they come, each once the next is known to follow. So a source that fails its final check never
 * looks whole, and a short one fails with a proper error.
 */
export async function sendChunks(
  response: Response,
  chunks: AsyncIterable<Uint8Array>,
  gone: AbortSignal,
): Promise<void> {
  let held: Uint8Array | undefined;
  for await (const chunk of chunks) {
    if (held && !response.write(held)) await once(response, "drain", { signal: gone });
    held = chunk;
  }
  response.end(held);
}
