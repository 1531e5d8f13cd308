import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A terminal and `npx` both pass one Ctrl-C on, so a signal this soon after the first is the same one. */
const ECHO_MS = 1000;

let controller: AbortController | undefined;

/**
 * Aborts on Ctrl-C, SIGTERM or a hang-up, so that the command can hand its work back. The reason's `cause` is the
 * shell's exit status for that signal. A later signal ends the process at once.
 */
export function interruptSignal(): AbortSignal {
  if (controller) return controller.signal;
  const created = new AbortController();
  controller = created;
  let firstAt = 0;
  for (const name of SIGNALS) {
    process.on(name, () => {
      const status = 128 + constants.signals[name];
      firstAt ||= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(status);
      created.abort(Object.assign(new Error(`${name} received`, { cause: status }), { name: "AbortError" }));
    });
  }
  return created.signal;
}
