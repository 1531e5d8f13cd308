import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { constants } from "node:os";
import { dirname, join, resolve } from "node:path";
import { errorCode, isMachineError, messageOf, NodeFault } from "../../../shared/runtime/errors.js";
import type { RunArchive, RunContext } from "../../engine.js";
import { refuseFullDisk, refuseUnfitProgram } from "./machine-faults.js";
import { type ProcessEnd, startSupervised } from "./supervised-process.js";
import { type Alarm, type Follower, Watchdog } from "./watchdog.js";

/** Both programs read this file on standard input. */
export const INPUT = "input.5";
export const LOG = "output.6";
export const STDERR = "stderr.txt";
const ARCHIVED_LOG_BYTES = 256 * 1024;
const PLAIN_PATH = /^\w[\w.+-]*(\/\w[\w.+-]*)*$/;

export interface ProgramRequest {
  /** The executable's name in `context.files`. All those files are linked into the run's folder by name. */
  program: string;
  /** The files to write, `INPUT` among them. */
  inputs: Record<string, string | Uint8Array>;
  /** Copies of files of the context: `{"fort.67": "data/he1prf.dat"}`. */
  aliases?: Record<string, string>;
  /** The files to read back. A change in one of them, or in the log, counts as progress. */
  outputs: string[];
  follower?: Follower;
  env?: Record<string, string>;
}

export interface ProgramRun extends ProcessEnd {
  /** "exit": by itself, in any way. "aborted": by the context's signal. "killed": by someone else. */
  ending: "exit" | "aborted" | "killed" | Alarm;
  log: string;
  /** Those of the outputs that exist. */
  outputs: Record<string, Buffer>;
  wallS: number;
  /** The inputs, the log and `run.sh`. */
  archive: RunArchive;
}

/** Runs a Fortran program in a folder of its own, and removes that. Throws `NodeFault` or `UnfitNode`. */
export async function runProgram(request: ProgramRequest, context: RunContext): Promise<ProgramRun> {
  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(context.scratch, "run-"));
    await fillFolder(folder, request, context.files);
    const startMs = performance.now();
    const end = await runWatched(folder, request, context);
    const wallS = (performance.now() - startMs) / 1000;
    const { [LOG]: log = Buffer.alloc(0), ...outputs } = await readExisting(folder, [
      LOG,
      ...request.outputs,
    ]);
    if (end.ending !== "aborted") await refuseFullDisk(folder, end, [log, ...Object.values(outputs)]);
    if (end.ending === "exit") await refuseUnfitProgram(folder, request.program, end, log);
    return {
      ...end,
      wallS,
      log: log.toString("latin1"),
      outputs,
      archive: archiveOf(request, log, end.stderr),
    };
  } catch (error) {
    if (isMachineError(error)) {
      throw new NodeFault(`Cannot run a program in ${context.scratch}: ${messageOf(error)}`, {
        cause: error,
      });
    }
    throw error;
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

async function fillFolder(folder: string, request: ProgramRequest, files: Record<string, string>) {
  const links = Object.entries(files).map(([name, path]) => [name, resolve(path)] as const);
  const aliases = Object.entries(request.aliases ?? {});
  const names = [...[...links, ...aliases].map(([name]) => name), ...Object.keys(request.inputs)];
  const odd = [...names, request.program, ...Object.values(request.aliases ?? {})].find(
    (name) => !PLAIN_PATH.test(name),
  );
  if (odd !== undefined) throw new Error(`"${odd}" cannot name a file of a run.`);
  for (const parent of new Set(names.map(dirname))) {
    if (parent !== ".") await mkdir(join(folder, parent), { recursive: true });
  }
  // Inputs come first, so that none is written through a link.
  await Promise.all(
    Object.entries(request.inputs).map(([name, data]) => writeFile(join(folder, name), data)),
  );
  await Promise.all(links.map(([name, target]) => symlink(target, join(folder, name))));
  // gfortran opens a unit that the program never opened for writing too, which only root may do to a cached file.
  for (const [name, target] of aliases)
    await writeFile(join(folder, name), await readFile(join(folder, target)), { flag: "wx" });
}

async function runWatched(folder: string, request: ProgramRequest, context: RunContext) {
  // gfortran puts its scratch units in TMPDIR.
  const env = { TMPDIR: ".", GFORTRAN_UNBUFFERED_PRECONNECTED: "y", ...request.env };
  const { ended, kill } = startSupervised({
    folder,
    program: request.program,
    stdin: INPUT,
    stdout: LOG,
    env,
  });
  const watchdog = new Watchdog(folder, [LOG, ...request.outputs], context, request.follower);
  let cause: ProgramRun["ending"] | undefined;
  const endFor = (reason: ProgramRun["ending"]) => {
    cause ??= reason;
    kill();
  };
  const abort = () => endFor("aborted");
  context.signal.addEventListener("abort", abort);
  if (context.signal.aborted) abort();
  let timer: NodeJS.Timeout | undefined;
  try {
    for (;;) {
      const end = await new Promise<ProcessEnd | undefined>((wake, fail) => {
        timer = setTimeout(wake, watchdog.nextLookMs(), undefined);
        ended.then(wake, fail);
      });
      if (end) return { ...end, ending: endingOf(end, cause) };
      const alarm = await watchdog.look();
      if (alarm) endFor(alarm);
    }
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener("abort", abort);
    kill();
  }
}

function endingOf({ status }: ProcessEnd, cause: ProgramRun["ending"] | undefined): ProgramRun["ending"] {
  const { SIGKILL, SIGTERM, SIGHUP, SIGINT, SIGXCPU } = constants.signals;
  return [SIGKILL, SIGTERM, SIGHUP, SIGINT, SIGXCPU].includes(status - 128) ? (cause ?? "killed") : "exit";
}

async function readExisting(folder: string, names: string[]): Promise<Record<string, Buffer>> {
  const files: Record<string, Buffer> = {};
  for (const name of names) {
    try {
      files[name] = await readFile(join(folder, name));
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw error;
    }
  }
  return files;
}

function archiveOf(request: ProgramRequest, log: Buffer, stderr: string): RunArchive {
  const half = ARCHIVED_LOG_BYTES / 2;
  const script = [
    "#!/bin/sh",
    'cd "$(dirname "$0")" || exit',
    `chmod +x ${request.program}`,
    ...Object.entries(request.aliases ?? {}).map(([name, target]) => `cat ${target} >${name}`),
    `./${request.program} <${INPUT} >repeated.6\n`,
  ];
  return {
    ...Object.fromEntries(Object.entries(request.inputs).map(([name, data]) => [name, Buffer.from(data)])),
    [LOG]:
      log.length > ARCHIVED_LOG_BYTES
        ? Buffer.concat([log.subarray(0, half), Buffer.from("\n[...]\n"), log.subarray(-half)])
        : log,
    ...(stderr && { [STDERR]: Buffer.from(stderr) }),
    "run.sh": Buffer.from(script.join("\n")),
  };
}
