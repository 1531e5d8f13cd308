import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { packagePath } from "../../shared/runtime/package-root.js";
import type { Tasks } from "./tasks.js";
import { readClock } from "./thread-clock.js";

/** A thread that has waited this long for work gives its memory back. */
const IDLE_MS = 60_000;

class Thread {
  /** The main thread's flags (a loader, an inspector) are not for this one. */
  readonly worker = new Worker(packagePath("dist", "engines", "lte", "thread.js"), { execArgv: [] });
  clockPath: string | undefined;
  retirement: NodeJS.Timeout | undefined;
  private chargedS = 0;

  /**
   * The CPU seconds since the last call, or since the thread began. Without a clock of its own, the time that the
   * thread was busy stands in, which is the same unless it had to share a core.
   */
  charge(): number {
    const before = this.chargedS;
    this.chargedS = this.clockPath
      ? readClock(this.clockPath)
      : this.worker.performance.eventLoopUtilization().active / 1000;
    return Math.max(0, this.chargedS - before);
  }
}

/** Kept warm, since compiling the numerics costs several models' time. The last to finish is the first to be used. */
const idle: Thread[] = [];

/**
 * Runs a task in a thread of its own. There are as many threads as tasks at once, so the caller's slots are the
 * limit. On abort the thread is ended, and there is no result.
 */
export async function runInThread<Task extends keyof Tasks>(
  task: Task,
  args: Parameters<Tasks[Task]>,
  signal: AbortSignal,
): Promise<{ result?: ReturnType<Tasks[Task]>; cpuS: number }> {
  if (signal.aborted) return { cpuS: 0 };
  const thread = idle.pop() ?? new Thread();
  clearTimeout(thread.retirement);
  thread.worker.ref();
  thread.worker.postMessage({ task, args });
  try {
    const result = await resultOf<ReturnType<Tasks[Task]>>(thread, signal);
    const cpuS = thread.charge();
    rest(thread);
    return { result, cpuS };
  } catch (error) {
    if (!signal.aborted) throw error;
    const cpuS = thread.charge();
    await thread.worker.terminate();
    return { cpuS };
  }
}

/** Rejects on abort, and with the error of a thread that died. */
async function resultOf<Result>(thread: Thread, signal: AbortSignal): Promise<Result> {
  for await (const [message] of on(thread.worker, "message", { signal, close: ["exit"] })) {
    if ("result" in message) return message.result;
    thread.clockPath = message.clockPath;
  }
  throw new Error("A thread of the lte engine ended without a result.");
}

function rest(thread: Thread): void {
  thread.worker.unref();
  idle.push(thread);
  thread.retirement = setTimeout(() => {
    idle.splice(idle.indexOf(thread), 1);
    void thread.worker.terminate();
  }, IDLE_MS).unref();
}
