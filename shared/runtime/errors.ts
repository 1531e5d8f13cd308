/** Bad input or usage (exit status 2). The message names the place, the cause and what to do. */
export class InputError extends Error {
  override name = "InputError";
}

/** The grid, point or file that was asked for does not exist. */
export class NotFoundError extends InputError {
  override name = "NotFoundError";
}

/** A mistake in one setting of a grid file. The reader of the file turns `path` into a line number. */
export class SettingError extends InputError {
  override name = "SettingError";
  constructor(
    readonly path: readonly (string | number)[],
    message: string,
  ) {
    super(message);
  }
}

/** A fault outside the user's input, with a message that is complete without a stack trace (exit status 1). */
export class OperationalError extends Error {
  override name = "OperationalError";
}

/** This machine can do no work for now (disk full). It leaves service, and the point is charged nothing. */
export class NodeFault extends OperationalError {
  override name = "NodeFault";
}

/** This machine cannot take this grid's work (foreign executable, too little memory); others may. */
export class UnfitNode extends OperationalError {
  override name = "UnfitNode";
}

/** A worker asked for something under a claim that it no longer holds. */
export class LostClaim extends OperationalError {
  override name = "LostClaim";
}

/** A stored file is missing or does not match its length and hash. */
export class DamagedFile extends OperationalError {
  override name = "DamagedFile";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorCode(error: unknown): unknown {
  return typeof error === "object" && error !== null && "code" in error ? error.code : undefined;
}

const DISK_FULL_CODES: unknown[] = ["ENOSPC", "EDQUOT"];
const DISK_CODES = [...DISK_FULL_CODES, "EROFS", "EIO", "EACCES"];
const RESOURCE_CODES = ["ENOMEM", "EAGAIN", "EMFILE", "ENFILE"];

/** By the error's code, or by the words of the program whose failure it reports. */
export function isDiskFull(error: unknown): boolean {
  return DISK_FULL_CODES.includes(errorCode(error)) || /No space left|quota exceeded/i.test(messageOf(error));
}

/** A system call failed for a reason of this machine's: its disk, its memory, or its limits on files and processes. */
export function isMachineError(error: unknown): boolean {
  return [...DISK_CODES, ...RESOURCE_CODES].includes(errorCode(error));
}

/** A server does not answer. The same request may succeed later. */
export class Unreachable extends OperationalError {
  override name = "Unreachable";
}

/** One request keeps failing although the server answers others. It is no outage, whatever its cause. */
export class FailingRequest extends OperationalError {
  override name = "FailingRequest";
}

const CONNECTION_ERROR_NAMES =
  /^(Unreachable|MaxRetriesPerRequestError|(Mongo)?(Network|ServerSelection|Pool|WaitQueue))/;
/** MongoDB's codes for a server that is shutting down, is no longer the primary, or lost a cursor in a restart. */
const SERVER_GOING_AWAY: unknown[] = [
  6, 7, 43, 89, 91, 175, 189, 237, 262, 9001, 10107, 11600, 11602, 13435, 13436,
];

/** The driver passes a socket's own error on if it comes in mid-write. */
const SOCKET_ERRORS: unknown[] = ["ECONNRESET", "ETIMEDOUT", "EHOSTUNREACH", "ENETUNREACH"];

/** Tells an outage from a mistake. It goes by names, so that commands without a database need not load a driver. */
export function isConnectionError(error: unknown): boolean {
  if (typeof error !== "object" || error === null || error instanceof FailingRequest) return false;
  const { name, cause, errorResponse } = error as Error & { errorResponse?: unknown };
  return (
    CONNECTION_ERROR_NAMES.test(name) ||
    SERVER_GOING_AWAY.includes(errorCode(error)) ||
    SOCKET_ERRORS.includes(errorCode(error)) ||
    // A write to a socket that the server has closed. A broken pipe, as in `| head`, names its system call.
    (errorCode(error) === "EPIPE" && !("syscall" in error)) ||
    isConnectionError(cause ?? errorResponse)
  );
}
