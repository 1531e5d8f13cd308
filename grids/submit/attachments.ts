import { posix } from "node:path";
import { InputError } from "../../shared/runtime/errors.js";

/**
 * Uploads that are known by their file name alone, because a browser does not tell a file's folder. Each stands for
 * the one path, in the grid file or a template, that ends in its name.
 */
export class Attachments {
  private readonly hashes: Map<string, string>;
  private readonly pathOf = new Map<string, string>();

  constructor(hashes: Record<string, string>) {
    this.hashes = new Map(Object.entries(hashes));
  }

  hashFor(path: string): string | undefined {
    const name = posix.basename(path);
    if (!this.hashes.has(name)) return undefined;
    const earlier = this.pathOf.get(name) ?? path;
    if (earlier !== path)
      throw new InputError(
        `The attached ${name} could be ${earlier} or ${path}. Give the two different names.`,
      );
    this.pathOf.set(name, path);
    return this.hashes.get(name);
  }

  standsFor(path: string): boolean {
    return this.pathOf.get(posix.basename(path)) === path;
  }

  /** The user would otherwise believe that the file was used. */
  refuseUnused(): void {
    const unused = [...this.hashes.keys()].filter((name) => !this.pathOf.has(name));
    if (unused.length === 0) return;
    throw new InputError(
      `Attached, but named neither in the grid file nor in a template: ${unused.join(", ")}. Name each there, or remove it.`,
    );
  }
}
