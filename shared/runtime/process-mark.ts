import { randomBytes } from "node:crypto";
import { readdir } from "node:fs/promises";
import { hostname } from "node:os";
import { errorCode } from "./errors.js";

const host = hostname().replace(/[^\w.-]/g, "_");
/** Tells this process from an earlier one with the same id, as in a restarted container. */
const life = randomBytes(3).toString("hex");
let count = 0;

/** A unique name that says which process made it, so that another on the host can see when that one has died. */
export function newMark(): string {
  return `${host}-${process.pid}-${life}${count++ || ""}`;
}

/** `text` begins with a mark. Nothing can be said of a process on another host. */
export function ownerOf(text: string): "alive" | "dead" | "elsewhere" {
  const [, pid, suffix] =
    (text.startsWith(host) && /^-(\d+)-([0-9a-f]{6,})(\.|$)/.exec(text.slice(host.length))) || [];
  if (suffix === undefined) return "elsewhere";
  return (Number(pid) === process.pid ? suffix.startsWith(life) : isRunning(Number(pid))) ? "alive" : "dead";
}

/** The names in a folder that consist of `prefix` and the mark of a dead process, without the prefix. */
export async function leftByTheDead(folder: string, prefix = ""): Promise<string[]> {
  return (await readdir(folder).catch(() => []))
    .filter((name) => name.startsWith(prefix))
    .map((name) => name.slice(prefix.length))
    .filter((name) => ownerOf(name) === "dead");
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
