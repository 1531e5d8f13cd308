import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";

const above = join(import.meta.dirname, "..", "..");
const root = basename(above) === "dist" ? dirname(above) : above;

/** A path inside the package, whether this module runs from the source or from `dist/`. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}

export const PACKAGE: { version: string; description: string } = createRequire(import.meta.url)(
  packagePath("package.json"),
);
