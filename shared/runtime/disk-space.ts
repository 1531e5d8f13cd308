import { statfs } from "node:fs/promises";

/** The space on a folder's disk. A file system that reports no size, as some network ones do, counts as unlimited. */
export async function diskSpace(folder: string): Promise<{ freeBytes: number; totalBytes: number }> {
  const { bavail, bsize, blocks } = await statfs(folder);
  if (blocks === 0) return { freeBytes: Infinity, totalBytes: Infinity };
  return { freeBytes: bavail * bsize, totalBytes: blocks * bsize };
}
