import { createInterface } from "node:readline";
import { Option } from "commander";
import { OperationalError } from "../shared/runtime/errors.js";
import { interruptSignal } from "./interrupt.js";

export interface YesFlag {
  yes?: boolean | undefined;
}

export function yesOption(): Option {
  return new Option("-y, --yes", "do not ask before finished results are retired or deleted");
}

/** Scripts have no terminal, and are never asked. */
export function mayAsk({ yes }: YesFlag): boolean {
  return !yes && process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Throws unless the user answers yes. */
export async function confirm(question: string): Promise<void> {
  const signal = interruptSignal();
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, signal });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  signal.throwIfAborted();
  if (answer.done || !/^\s*y(es)?\s*$/i.test(answer.value))
    throw new OperationalError("Nothing was changed.");
}
