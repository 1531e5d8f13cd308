import { access, constants as modes, realpath } from "node:fs/promises";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { diskSpace } from "../../../shared/runtime/disk-space.js";
import { errorCode, isDiskFull, NodeFault, UnfitNode } from "../../../shared/runtime/errors.js";
import type { ProcessEnd } from "./supervised-process.js";

// Failures of a run that the machine caused, and that must not be judged as the model's.

/** With less than this free after a run, any of its files may be cut short. */
const LEAST_FREE_BYTES = 2 ** 20;
/** More than the scratch units of any run take. */
const AMPLE_BYTES = 2 ** 30;
const NEWLINE = 10;

/**
 * gfortran ignores most failed writes, and it frees the program's scratch units at the exit. So a disk that was full
 * during a run can have room after it, and the only sign is a scratch unit that cannot be read or a cut output.
 */
export async function refuseFullDisk(folder: string, { status, stderr }: ProcessEnd, outputs: Buffer[]) {
  const { freeBytes } = await diskSpace(folder);
  const endsMidLine = (output: Buffer) => output.length > 0 && output.at(-1) !== NEWLINE;
  const lostWrites = stderr.includes("gfortrantmp") || (status === 0 && outputs.some(endsMidLine));
  if (isDiskFull(stderr) || freeBytes < (lostWrites ? AMPLE_BYTES : LEAST_FREE_BYTES)) {
    throw new NodeFault(
      `The disk of ${dirname(folder)} became full during a run. Free some space, or set STARGRID_SCRATCH to another disk.`,
    );
  }
}

/** Both programs write a heading at once, so a failure before that is the loader's and not the model's. */
export async function refuseUnfitProgram(folder: string, program: string, end: ProcessEnd, log: Buffer) {
  const { status, stderr } = end;
  const neverStarted = status !== 0 && log.length === 0 && !stderr.includes("Fortran runtime error");
  if (!neverStarted && status !== 128 + constants.signals.SIGILL) return;
  const path = await realpath(join(folder, program));
  if (await access(path, modes.X_OK).catch((error) => errorCode(error) === "EACCES")) {
    throw new UnfitNode(
      `${program} may not be run from ${dirname(path)}, whose file system is probably mounted noexec. Set STARGRID_HOME to a folder in which programs can run.`,
    );
  }
  const said =
    stderr
      .trim()
      .replace(/\n.*/s, "")
      .replace(/[^ -~]/g, "?") || `exit status ${status}`;
  throw new UnfitNode(
    `${program} cannot run on this machine (${said}). It may be built for another system or processor, or lack a library.`,
  );
}
