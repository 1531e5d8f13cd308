import type { RunContext } from "../engine.js";

export function withTimeLimit({ signal, timeLimitMs }: RunContext): AbortSignal {
  // No run takes as long as the longest delay that a timer can have.
  if (timeLimitMs === undefined || timeLimitMs >= 2 ** 31) return signal;
  return AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeLimitMs))]);
}

export function whyCutShort({ signal }: RunContext) {
  return signal.aborted
    ? ({ converged: false, symptom: "interrupted", reason: "The run was interrupted." } as const)
    : ({ converged: false, symptom: "time_limit", reason: "The run reached model.time_limit_s." } as const);
}
