import { constants } from "node:os";

/** Schedulers warn a job with SIGUSR1 or SIGUSR2. Without a listener, Node would open its inspector on SIGUSR1. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"] as const;
/** A terminal and `npx` both pass one Ctrl-C on, so a signal this soon after the first is the same one. */
const ECHO_MS = 1000;
/** The limit on a whole shutdown. With unresponsive servers, each of its steps would wait for a deadline. */
const LAST_MS = 28_000;

let controller: AbortController | undefined;

/**
 * Aborts on Ctrl-C, a hang-up or a scheduler's signal, so that the command can hand its work back. The reason's
 * `cause` is the shell's exit status for that signal. The same signal again ends the process at once.
 */
export function interruptSignal(): AbortSignal {
  if (controller) return controller.signal;
  const created = new AbortController();
  controller = created;
  for (const name of SIGNALS) {
    let firstAt = 0;
    process.on(name, () => {
      const status = 128 + constants.signals[name];
      firstAt ||= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(status);
      setTimeout(() => process.exit(status), LAST_MS).unref();
      created.abort(Object.assign(new Error(`${name} received`, { cause: status }), { name: "AbortError" }));
    });
  }
  return created.signal;
}
