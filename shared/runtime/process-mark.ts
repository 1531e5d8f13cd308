import { hash } from "node:crypto";
import { readdir } from "node:fs/promises";
import { hostname } from "node:os";
import { errorCode } from "./errors.js";
import { identify } from "./processes.js";

const host = hostname().replace(/[^\w.-]/g, "_");
let count = 0;

/** Tells a process from an earlier or later one with the same id. Undefined if none can be seen. */
function birthCode(pid: number): string | undefined {
  const known = identify(pid);
  return known && hash("sha256", known.birth).slice(0, 6);
}

/** A unique name that says which process made it, so that another on the host can see when that one has died. */
export function newMark(): string {
  return `${host}-${process.pid}-${birthCode(process.pid)}${count++ || ""}`;
}

/** The state of the process whose mark begins `text`. It is unknown if that process runs on another host. */
export function ownerOf(text: string): "alive" | "dead" | "unknown" {
  const [, pid, code] =
    (text.startsWith(host) && /^-(\d+)-([0-9a-f]{6})\d*(\.|$)/.exec(text.slice(host.length))) || [];
  if (code === undefined) return "unknown";
  const current = birthCode(Number(pid));
  if (current === undefined && isHidden(Number(pid))) return "unknown";
  return current === code ? "alive" : "dead";
}

/** The names in a folder that consist of `prefix` and the mark of a dead process, without the prefix. */
export async function leftByDeadProcesses(folder: string, prefix = ""): Promise<string[]> {
  return (await readdir(folder).catch(() => []))
    .filter((name) => name.startsWith(prefix))
    .map((name) => name.slice(prefix.length))
    .filter((name) => ownerOf(name) === "dead");
}

/** Clusters often mount /proc with `hidepid`, which hides the processes of other users. */
function isHidden(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
