import { createHash, hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

export async function sha256OfFile(path: string): Promise<string> {
  const digest = createHash("sha256");
  await pipeline(createReadStream(path), digest);
  return digest.digest("hex");
}

/** A 128-bit name for a JSON value, whatever the order of its keys. Stored keys depend on this form. */
export function keyOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts, sortKeys)).slice(0, 32);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
