import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { isMachineError, messageOf, OperationalError, SettingError } from "../../shared/runtime/errors.js";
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
  let scratch: string | undefined;
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
    scratch = await mkdtemp(join(root, "stargrid-trial-"));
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
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
}
