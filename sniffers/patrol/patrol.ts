import { lastRevision } from "../../shared/db/format.js";
import type { Store } from "../../shared/db/store.js";
import { tallyResults, WORTH_KEEPING } from "../../shared/db/tally.js";
import { GridState } from "../../shared/domain/records.js";
import { STAGES, type StageName } from "../../shared/domain/stages.js";
import { sweepFiles } from "../../shared/files/sweep-files.js";
import { IS } from "../../shared/queue/channel.js";
import { gridsWith } from "../../shared/queue/claim.js";
import { markOverdue, publishLeft, releaseUnqueued } from "../../shared/queue/recover.js";
import { serverTime } from "../../shared/queue/server-time.js";
import { periods } from "../../shared/runtime/periods.js";
import { reviveFailed } from "../../stages/model/revive-failed.js";
import { resultsOf } from "../../stages/stores.js";
import type { Pass, Sniffer } from "../sniffer.js";
import { takeBackLeases } from "./leases.js";
import { finishDeletions, reconcileModels, removeStaleResults, retireOrphans } from "./orphans.js";

/** Mends whatever a dead process or server left behind. Any number of patrols may run at once. */
export function patrolSniffer(store: Store): Sniffer {
  const { beatMs } = periods(store.settings.leaseMs);
  let tallied = 0;
  let searched = "";
  const pass = async () => {
    const results =
      (await store.models.estimatedDocumentCount()) + (await store.spectra.estimatedDocumentCount());
    // This search queries every grid, so it is skipped while nothing changes.
    const state = `${results} ${await lastRevision(store.db)}`;
    if (state !== searched) await removeStaleResults(store);
    searched = state;
    const done = await patrol(store);
    // Storing the sums of large grids here keeps the first `status` after a long while quick.
    if (Math.abs(results - tallied) > WORTH_KEEPING) {
      for (const grid of await store.grids.find({ _is_enable: 1, ...IS.done }).toArray())
        await tallyResults(store, grid);
      tallied = results;
    }
    return done;
  };
  return { name: "patrol", pass, scope: { serves: "patrol" }, wakesOn: ["patrol"], periodMs: beatMs };
}

async function patrol(store: Store): Promise<Pass> {
  const now = (await serverTime(store)).getTime();
  const { pollMs, overdueMs } = periods(store.settings.leaseMs);
  const counts = {
    published: 0,
    "leases taken back": 0,
    overdue: 0,
    "lost entries": 0,
    revived: 0,
    "files swept": 0,
  };
  const takenBack: string[] = [];
  const busy: StageName[] = [];
  for (const stage of STAGES) {
    const queue = store.queues[stage];
    if (!(await queue.collection.findOne(IS.claimed, { projection: { _id: 1 } }))) continue;
    busy.push(stage);
    counts.published += await publishLeft(queue, new Date(now - pollMs), resultsOf(store, stage));
    const { count, named } = await takeBackLeases(store, queue, new Date(now - overdueMs));
    counts["leases taken back"] += count;
    takenBack.push(...named);
    counts.overdue += await markOverdue(queue);
  }
  await finishDeletions(store);
  for (const queue of [store.queues.model, store.queues.spectrum]) await retireOrphans(store, queue);
  await reconcileModels(store);
  const failing = await gridsWith(store.queues.model, "failed");
  for (const grid of await store.grids
    .find({ _id: { $in: failing }, _is_enable: 1, state: GridState.Active })
    .toArray()) {
    counts.revived += await reviveFailed(store, grid, "project");
  }
  counts["files swept"] = await sweepFiles(store);
  // Last, because only this needs Redis.
  for (const stage of STAGES) {
    await store.streams.removeLeft(stage, pollMs);
    if (busy.includes(stage))
      counts["lost entries"] += await releaseUnqueued(store.queues[stage], new Date(now - pollMs));
  }
  const done = Object.entries(counts).filter(([, count]) => count > 0);
  const which = (what: string) =>
    what === "leases taken back" && takenBack.length > 0 ? ` (${takenBack.join(", ")})` : "";
  return {
    msg: done.map(([what, count]) => `${what} ${count}${which(what)}`).join("; ") || "all is well",
    notable: done.some(([what]) => what !== "files swept"),
    againInMs: counts.overdue > 0 ? overdueMs + 50 : undefined,
  };
}
