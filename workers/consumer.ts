import type { StageName } from "../shared/domain/stages.js";
import { messageOf } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";
import { periods } from "../shared/runtime/periods.js";
import { runJob, type WorkerContext } from "./run-job.js";

/** Keeps some slots filled with work of these stages until the lifetime ends, then waits for its jobs. */
export async function runConsumer(worker: WorkerContext, stages: StageName[], slots: number): Promise<void> {
  const { broker, capacity, uploader, leases, node } = worker;
  const { signal } = worker.lifetime;
  const { pollMs } = periods(node.lease_ms);
  const jobs = new Set<Promise<void>>();
  let wake = () => {};
  const rest = () =>
    new Promise<void>((resolve) => {
      const timer = setTimeout(() => wake(), pollMs);
      wake = () => {
        clearTimeout(timer);
        setImmediate(resolve); // Jobs that end together free their slots before the next take.
        wake = () => {};
      };
    });
  const ask = async () => {
    const assignments = await broker.take(node, stages, slots - jobs.size, signal).catch((error) => {
      worker.takeFailure = messageOf(error);
      throw error;
    });
    if (!signal.aborted) worker.takeFailure = undefined;
    return assignments;
  };
  const take = async () => {
    for (const assignment of await uploader.retryOnOutage(ask)) {
      const lease = leases.hold(assignment);
      const job = runJob(worker, assignment, signal.aborted ? signal : lease).then(() => {
        jobs.delete(job);
        wake();
      });
      jobs.add(job);
    }
  };
  signal.addEventListener("abort", () => wake(), { once: true });
  while (!signal.aborted) {
    if (jobs.size >= slots || !capacity.open) {
      await rest();
      continue;
    }
    try {
      await leases.whileTaking(take);
    } catch (error) {
      if (signal.aborted) break;
      log.error(`cannot take work: ${messageOf(error)}`);
      await rest();
    }
  }
  await Promise.all(jobs);
}
