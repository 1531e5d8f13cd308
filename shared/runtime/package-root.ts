import { basename, dirname, join } from "node:path";

const above = join(import.meta.dirname, "..", "..");
const root = basename(above) === "dist" ? dirname(above) : above;

/** A path inside the package, whether this module runs from the source or from `dist/`. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
