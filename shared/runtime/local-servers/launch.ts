import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { OperationalError } from "../errors.js";
import { end, identify } from "../processes.js";
import { childEnv } from "./child-env.js";
import { freshLog, lastWords } from "./logs.js";
import { newPort, type ServerName, type State, writeState } from "./state.js";

export interface Recipe {
  /** Writes the files that the server needs, and returns its arguments. */
  prepare(folder: string, server: State[ServerName]): string[];
  /** What it logs once it listens. A probe of the port could be answered by a stranger. */
  readyLine: string;
  /** How long it may take to stop before it is killed. */
  patienceMs: number;
}

const PORT_TRIES = 10;
const START_LIMIT_MS = 300_000;
const POLL_MS = 10;

/** Starts one server on its usual port, or on a new one if that is taken, and waits until it listens. */
export async function launch(folder: string, state: State, name: ServerName, binary: string, recipe: Recipe) {
  const server = state[name];
  for (let tries = 1; ; tries++) {
    const logFile = freshLog(folder, name);
    const output = openSync(logFile, "a", 0o600);
    // In a session of its own, so that Ctrl-C reaches only the command, which has work to hand back.
    const child = spawn(binary, recipe.prepare(folder, server), {
      cwd: folder,
      detached: true,
      stdio: ["ignore", output, output],
      env: { ...childEnv(), LC_ALL: "C" },
    });
    closeSync(output);
    child.unref();
    let failure: string | undefined;
    child.once("error", (error) => (failure = error.message));
    child.once("exit", (code, signal) => (failure = signal ? `killed by ${signal}` : `exit status ${code}`));
    server.process = child.pid ? identify(child.pid) : undefined;
    writeState(folder, state);

    const deadline = performance.now() + START_LIMIT_MS;
    while (!failure) {
      if (readFileSync(logFile, "utf8").includes(recipe.readyLine)) return;
      if (performance.now() > deadline) failure = `not listening after ${START_LIMIT_MS / 1000} s`;
      await sleep(POLL_MS);
    }
    if (server.process) await end(server.process, recipe.patienceMs);
    const text = readFileSync(logFile, "utf8");
    if (!text.includes("Address already in use") || tries === PORT_TRIES) {
      throw new OperationalError(
        `${binary} did not start (${failure}). Its log is ${logFile}\n${lastWords(text)}`.trim(),
      );
    }
    server.port = newPort();
  }
}
