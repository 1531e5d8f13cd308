import { CommanderError } from "commander";
import {
  errorCode,
  InputError,
  isConnectionError,
  messageOf,
  OperationalError,
} from "../shared/runtime/errors.js";

export const Exit = { Done: 0, Failed: 1, BadInput: 2 } as const;

/** Runs a program's body, and turns what it throws into a message and an exit status. */
export async function exitWith(body: () => Promise<void>): Promise<void> {
  // A failed write must not stop us from closing the servers. A reader that has had enough (`| head`) is no failure.
  process.stderr.on("error", () => {});
  process.stdout.on("error", () => {});
  process.stdout.once("error", (error) => {
    if (errorCode(error) === "EPIPE" || (errorCode(error) === "EIO" && process.stdout.isTTY)) return;
    console.error(`stargrid: cannot write to standard output: ${messageOf(error)}`);
    process.once("exit", () => {
      process.exitCode ||= Exit.Failed;
    });
  });
  try {
    await body();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? Exit.Done : Exit.BadInput;
    } else if (error instanceof Error && error.name === "AbortError") {
      console.error("stargrid: interrupted");
      process.exitCode ||= Exit.Failed;
    } else {
      console.error(`stargrid: ${describe(error)}`);
      process.exitCode = error instanceof InputError ? Exit.BadInput : Exit.Failed;
    }
  }
}

function describe(error: unknown): string {
  if (error instanceof OperationalError) return error.message;
  if (isConnectionError(error)) return `lost the connection to the servers: ${messageOf(error)}`;
  const explained = error instanceof InputError || errorCode(error) !== undefined;
  return !explained && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
}
