import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, OperationalError } from "../errors.js";
import { end, identify } from "../processes.js";
import { childEnv } from "./child-env.js";
import { finalMessage, freshLog } from "./logs.js";
import { newPort, type ServerName, type State, writeState } from "./state.js";

export interface Launcher {
  /** Writes the files that the server needs, and returns its arguments. */
  prepare(folder: string, server: State[ServerName]): string[];
  /** What it logs once it listens. A probe of the port could be answered by another program. */
  readyLine: string;
  /** How long it may take to stop before it is killed. */
  patienceMs: number;
}

const PORT_TRIES = 10;
const START_LIMIT_MS = 300_000;
const POLL_MS = 10;
const NOT_EXECUTABLE =
  "it may not be run: if its file system is mounted noexec, set XDG_CACHE_HOME to a folder on another";

/** Starts one server on its usual port, or on a new one if that is taken, and waits until it listens. */
export async function launch(
  folder: string,
  state: State,
  name: ServerName,
  binary: string,
  launcher: Launcher,
) {
  const server = state[name];
  for (let tries = 1; ; tries++) {
    const logFile = freshLog(folder, name);
    const output = openSync(logFile, "a", 0o600);
    // In a session of its own, so that Ctrl-C reaches only the command, which has work to hand back.
    const child = spawn(binary, launcher.prepare(folder, server), {
      cwd: folder,
      detached: true,
      stdio: ["ignore", output, output],
      // With rseq=0, which MongoDB's manual recommends, mongod 8.0 cannot run on Linux 6.19 to 7.0.13 (SERVER-121912).
      env: { ...childEnv(), LC_ALL: "C", GLIBC_TUNABLES: "glibc.pthread.rseq=1" },
    });
    closeSync(output);
    child.unref();
    let failure: string | undefined;
    child.once("error", (error) => {
      failure = errorCode(error) === "EACCES" ? NOT_EXECUTABLE : error.message;
    });
    child.once("exit", (code, signal) => (failure = signal ? `killed by ${signal}` : `exit status ${code}`));
    server.process = child.pid ? identify(child.pid) : undefined;
    writeState(folder, state);

    const deadline = performance.now() + START_LIMIT_MS;
    while (!failure) {
      if (readFileSync(logFile, "utf8").includes(launcher.readyLine)) return;
      if (performance.now() > deadline) failure = `not listening after ${START_LIMIT_MS / 1000} s`;
      await sleep(POLL_MS);
    }
    if (server.process) await end(server.process, launcher.patienceMs);
    const text = readFileSync(logFile, "utf8");
    if (!text.includes("Address already in use") || tries === PORT_TRIES) {
      throw new OperationalError(
        `${binary} did not start (${failure}). Its log is ${logFile}\n${finalMessage(text)}`.trim(),
      );
    }
    server.port = newPort();
  }
}
