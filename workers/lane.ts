import { messageOf } from "../shared/errors.js";
import { log } from "../shared/log.js";
import { periods } from "../shared/periods.js";
import type { StageName } from "../shared/routes.js";
import { runJob, type Workshop } from "./run-job.js";

/** Keeps some slots filled with work of these stages until the shift ends, then waits for its jobs. */
export async function runLane(shop: Workshop, stages: StageName[], slots: number): Promise<void> {
  const { broker, capacity, courier, leases, node } = shop;
  const { signal } = shop.shift;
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
  const take = async () => {
    const count = slots - jobs.size;
    for (const assignment of await courier.persist(() => broker.take(node, stages, count, signal))) {
      const lease = leases.hold(assignment);
      const job = runJob(shop, assignment, signal.aborted ? signal : lease).then(() => {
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
