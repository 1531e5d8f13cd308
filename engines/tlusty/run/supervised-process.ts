import { type ChildProcessByStdio, spawn } from "node:child_process";
import { basename, dirname, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";

/**
 * The shell runs one program for each line that it reads, since a fork of Node costs as much as a short run. It leads
 * a process group and outlives the program, so `times` reports the CPU of a killed run too. During a run a subshell
 * reads its standard input, and kills the program when that closes: by our choice, or because this process died.
 * Signals to the group end any process that the program left behind.
 */
const SUPERVISOR = `
exec 3<&0 >&2
trap '' PIPE TERM HUP INT
while read -r folder name input output; do
  (trap - PIPE TERM HUP; cd "$1/$folder" && exec "./$name" <"$input" >"$output" 3<&-) &
  program=$!
  { read -r _ <&3; kill -9 $program; } >/dev/null 2>&1 &
  wait $program
  status=$?
  { kill -9 $!; wait $!; kill -s TERM 0; } 2>/dev/null
  echo "stargrid-status $status"
  times
done
kill -9 0`;
const REPORT = /stargrid-status (\d+)\n.*\n(\d+)m([\d.]+)s (\d+)m([\d.]+)s\n/;

/** All that a program inherits: it must not see the database's passwords. */
const INHERITED = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
const STDERR_LIMIT = 8192;
const KILLED = 128 + 9;
/** Long enough for a slot to come to its next run, and too short to hold up the end of a command. */
const IDLE_MS = 200;

export interface ProcessEnd {
  /** As a shell gives it: 128 plus the number of a fatal signal. */
  status: number;
  stderr: string;
  cpuS: number;
}

export interface Command {
  folder: string;
  /** Paths within the folder. They and the folder's own name have no blanks. */
  program: string;
  stdin: string;
  stdout: string;
  env: Record<string, string>;
}

const idle = new Set<Supervisor>();

/** Starts a program that cannot outlive this process. */
export function startSupervised(command: Command): { ended: Promise<ProcessEnd>; kill(): void } {
  const parent = dirname(resolve(command.folder));
  const env = { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...command.env };
  const kind = JSON.stringify([parent, env]);
  const supervisor = [...idle].find((other) => other.kind === kind) ?? new Supervisor(kind, parent, env);
  let isRunning = true;
  const ended = supervisor.run(command).finally(() => {
    isRunning = false;
    supervisor.keepIdle();
  });
  return { ended, kill: () => isRunning && supervisor.close() };
}

class Supervisor {
  private readonly shell: ChildProcessByStdio<Writable, null, Readable>;
  private current: { resolve(end: ProcessEnd): void; reject(error: Error): void } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stderr = "";
  private cpuS = 0;

  constructor(
    readonly kind: string,
    parent: string,
    env: NodeJS.ProcessEnv,
  ) {
    const stdio: ["pipe", "ignore", "pipe"] = ["pipe", "ignore", "pipe"];
    this.shell = spawn("/bin/sh", ["-c", SUPERVISOR, "sh", parent], { cwd: "/", detached: true, env, stdio });
    this.shell.on("error", (error) => this.current?.reject(error));
    this.shell.on("exit", () => this.close());
    this.shell.on("close", () => this.current?.resolve({ status: KILLED, stderr: this.stderr, cpuS: 0 }));
    this.shell.stdin?.on("error", () => this.close());
    this.shell.stderr?.on("data", (chunk) => this.readReport(chunk));
  }

  run({ folder, program, stdin, stdout }: Command): Promise<ProcessEnd> {
    this.leaveIdle();
    this.stderr = "";
    return new Promise((resolve, reject) => {
      this.current = { resolve, reject };
      this.shell.stdin?.write(`${basename(folder)} ${program} ${stdin} ${stdout}\n`);
    });
  }

  keepIdle(): void {
    if (!this.shell.stdin?.writable) return;
    idle.add(this);
    this.timer = setTimeout(() => this.close(), IDLE_MS);
  }

  close(): void {
    this.leaveIdle();
    this.shell.stdin?.destroy();
  }

  private leaveIdle(): void {
    idle.delete(this);
    clearTimeout(this.timer);
  }

  private readReport(chunk: Buffer): void {
    this.stderr = (this.stderr + chunk).slice(-STDERR_LIMIT);
    const report = REPORT.exec(this.stderr);
    if (!report) return;
    const [status = 0, userMin = 0, userS = 0, systemMin = 0, systemS = 0] = report.slice(1).map(Number);
    const before = this.cpuS;
    // Older versions of dash leave the minutes in the seconds: 1m61.0s.
    this.cpuS = 60 * (userMin + systemMin) + (userS % 60) + (systemS % 60);
    const cpuS = Number((this.cpuS - before).toFixed(3));
    this.current?.resolve({ status, stderr: this.stderr.slice(0, report.index), cpuS });
    this.stderr = "";
  }
}
