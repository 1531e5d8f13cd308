import { spawn } from "node:child_process";

/**
 * The shell leads a process group and outlives the program, so `times` reports the CPU of a killed run too.
 * Its standard input is a lifeline: when we close it, or die, the reader kills the program. The last line
 * ends the reader and whatever the program left behind.
 */
const SUPERVISOR = `
exec 3<&0
"./$1" <"$2" >"$3" 3<&- &
program=$!
{ read -r _ <&3; kill -9 $program; } >/dev/null 2>&1 &
trap '' PIPE TERM HUP INT
wait $program
echo $?
times
kill -9 0`;

/** All that a program inherits: it must not see the database's passwords. */
const INHERITED = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
const STDERR_LIMIT = 8192;
const KILLED = 128 + 9;

export interface ProcessEnd {
  /** As a shell gives it: 128 plus the number of a fatal signal. */
  status: number;
  stderr: string;
  cpuS: number;
}

export interface Command {
  folder: string;
  /** Paths within the folder. */
  program: string;
  stdin: string;
  stdout: string;
  env: Record<string, string>;
}

/** Starts a program that cannot outlive this process. */
export function startSupervised(command: Command): { ended: Promise<ProcessEnd>; kill(): void } {
  const child = spawn("/bin/sh", ["-c", SUPERVISOR, "sh", command.program, command.stdin, command.stdout], {
    cwd: command.folder,
    detached: true,
    env: { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...command.env },
  });
  const ended = new Promise<ProcessEnd>((resolve, reject) => {
    let report = "";
    let stderr = "";
    child.on("error", reject);
    child.stdout?.on("data", (chunk) => {
      report += chunk;
    });
    child.stderr?.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-STDERR_LIMIT);
    });
    child.on("close", () => {
      const [status, _shell, children = ""] = report.split("\n");
      const times = [...children.matchAll(/(\d+)m([\d.]+)s/g)];
      const cpuS = times.reduce(
        (sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds),
        0,
      );
      resolve({ status: status ? Number(status) : KILLED, stderr, cpuS });
    });
  });
  return { ended, kill: () => child.stdin?.destroy() };
}
