import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isMachineError, messageOf, OperationalError, SettingError } from "../../shared/runtime/errors.js";
import { newMark } from "../../shared/runtime/process-mark.js";
import type { Settings } from "../../shared/runtime/settings.js";
import type { CheckedGrid } from "./check.js";

/** A program finds the faults of its input as it starts. One that is still running after this long has passed. */
const TRIAL_MS = 10_000;

/**
 * Runs the user's programs briefly on a grid's inputs, and throws `InputError` with their complaint. Returns a warning
 * if they cannot run on this machine. A server must not call this: it would run what a client has uploaded.
 */
export async function tryPrograms(
  { spec, engine, prepared, example, explain }: CheckedGrid,
  { scratch: root }: Pick<Settings, "scratch">,
  interrupt?: AbortSignal,
): Promise<string[]> {
  if (!engine.installation) return [];
  // The name lets `doctor` find the folder if this process is killed.
  const scratch = join(root, `stargrid-trialrun-${newMark()}`);
  try {
    await mkdir(scratch, { recursive: true, mode: 0o700 });
    const context = {
      scratch,
      silenceMs: TRIAL_MS,
      timeLimitMs: TRIAL_MS,
      signal: interrupt ?? new AbortController().signal,
    };
    await engine.installation.trialRun(spec, prepared, example, context);
    interrupt?.throwIfAborted();
    return [];
  } catch (error) {
    if (error instanceof SettingError) throw explain(error);
    if (!(error instanceof OperationalError || isMachineError(error))) throw error;
    return [`The programs could not be tried on this grid's inputs: ${messageOf(error)}`];
  } finally {
    await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
  }
}
