import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { errorCode } from "./errors.js";

/** A process id with its time of birth, which tells it from a later process that got the same id. */
export const processSchema = z.object({ pid: z.int().positive(), birth: z.string() });
export type KnownProcess = z.infer<typeof processSchema>;

const POLL_MS = 5;

/** Undefined once the process has ended. */
export function identify(pid: number): KnownProcess | undefined {
  const birth = process.platform === "linux" ? birthFromProc(pid) : birthFromPs(pid);
  return birth ? { pid, birth } : undefined;
}

export function isAlive(known: KnownProcess): boolean {
  return identify(known.pid)?.birth === known.birth;
}

/** Asks a process to end, and kills it if it is still there after `patienceMs`. */
export async function end(known: KnownProcess, patienceMs: number): Promise<void> {
  const deadline = performance.now() + patienceMs;
  send(known, "SIGTERM");
  send(known, "SIGCONT");
  while (isAlive(known)) {
    if (performance.now() > deadline) send(known, "SIGKILL");
    await sleep(POLL_MS);
  }
}

function send(known: KnownProcess, signal: NodeJS.Signals): void {
  try {
    if (isAlive(known)) process.kill(known.pid, signal);
  } catch (error) {
    if (errorCode(error) !== "ESRCH") throw error;
  }
}

function birthFromProc(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH", "EPERM", "EACCES"].includes(String(errorCode(error)))) return undefined;
    throw error;
  }
  // proc_pid_stat(5): fields 3, 20 and 22. Field 2, the name, may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, threads, startTicks] = [fields[0], Number(fields[17]), fields[19]];
  // A zombie keeps its files and ports until its last thread has gone.
  if (state === "Z" && threads <= 1) return undefined;
  return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}+${startTicks}`;
}

function birthFromPs(pid: number): string | undefined {
  try {
    const env = { LC_ALL: "C", TZ: "UTC" };
    return execFileSync("/bin/ps", ["-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" }).trim();
  } catch {
    return undefined;
  }
}
