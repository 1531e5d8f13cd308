import type { Document } from "mongodb";
import { finishDeletions, removeStaleResults, retireOrphanPoints } from "../grids/control/orphans.js";
import { lastRevision } from "../shared/db/format.js";
import { ONLINE } from "../shared/db/nodes.js";
import { serverTime } from "../shared/db/server-time.js";
import type { Store } from "../shared/db/store.js";
import { tallyResults, WORTH_KEEPING } from "../shared/db/tally.js";
import { Channel, GridState } from "../shared/domain/records.js";
import { STAGES, type StageName } from "../shared/domain/stages.js";
import { sweepFiles } from "../shared/files/sweep-files.js";
import { holding, sourceOf, UNCOMMITTED } from "../shared/queue/channel.js";
import { publishOutcomes } from "../shared/queue/publish.js";
import { releaseClaims } from "../shared/queue/release.js";
import { unqueued } from "../shared/queue/unqueued.js";
import { idsOf, inBatches } from "../shared/runtime/batches.js";
import { periods } from "../shared/runtime/periods.js";
import { reviveFailed } from "../stages/model/revive-failed.js";
import type { Pass, Sniffer } from "./sniffer.js";

/** Mends whatever a dead process or server left behind. Any number of patrols may run at once. */
export function patrolSniffer(store: Store): Sniffer {
  const { beatMs } = periods(store.settings.leaseMs);
  let tallied = 0;
  let searched = "";
  const pass = async () => {
    const results =
      (await store.models.estimatedDocumentCount()) + (await store.spectra.estimatedDocumentCount());
    // The search asks of every grid, so an idle project is spared it.
    const state = `${results} ${await lastRevision(store.db)}`;
    if (state !== searched) await removeStaleResults(store);
    searched = state;
    const done = await patrol(store);
    // Keeps `status` quick on large grids, also when nobody has asked for a while.
    if (Math.abs(results - tallied) > WORTH_KEEPING) {
      for (const grid of await store.grids.find({ _is_enable: 1, _ch001: Channel.Done }).toArray())
        await tallyResults(store, grid);
      tallied = results;
    }
    return done;
  };
  return { name: "patrol", pass, wakesOn: ["patrol"], periodMs: beatMs };
}

async function patrol(store: Store): Promise<Pass> {
  const now = (await serverTime(store)).getTime();
  const counts = {
    published: 0,
    "leases taken back": 0,
    overdue: 0,
    "lost entries": 0,
    revived: 0,
    "files swept": 0,
  };
  const busy: StageName[] = [];
  for (const stage of STAGES) {
    if (!(await sourceOf(store, stage).findOne({ _ch001: Channel.Claimed }, { projection: { _id: 1 } })))
      continue;
    busy.push(stage);
    counts.published += await publishLeft(store, stage, now);
    counts["leases taken back"] += await takeBackLeases(store, stage, now);
    counts.overdue += await markOverdue(store, stage);
  }
  await finishDeletions(store);
  await retireOrphanPoints(store);
  const failing = await store.points.distinct("grid", { _ch001: Channel.Failed, _is_enable: 1 });
  for (const grid of await store.grids
    .find({ _id: { $in: failing }, _is_enable: 1, state: GridState.Active })
    .toArray()) {
    counts.revived += await reviveFailed(store, grid, "project");
  }
  counts["files swept"] = await sweepFiles(store);
  // Last, because only this needs Redis.
  for (const stage of STAGES) {
    await store.streams.removeLeft(stage, periods(store.settings.leaseMs).pollMs);
    if (busy.includes(stage)) counts["lost entries"] += await takeBackUnqueued(store, stage, now);
  }
  const done = Object.entries(counts).filter(([, count]) => count > 0);
  return {
    msg: done.map(([what, count]) => `${what} ${count}`).join("; ") || "all is well",
    againInMs: counts.overdue > 0 ? periods(store.settings.leaseMs).overdueMs + 50 : undefined,
  };
}

/** Outcomes that were committed, and whose worker did not get to publish them. */
async function publishLeft(store: Store, stage: StageName, now: number): Promise<number> {
  const before = new Date(now - periods(store.settings.leaseMs).pollMs);
  const left = sourceOf(store, stage).find({
    _ch001: Channel.Claimed,
    "_ch001_claim.committed_at": { $lt: before },
  });
  let count = 0;
  for await (const batch of inBatches(left, 1000)) {
    await publishOutcomes(store, stage, batch);
    count += batch.length;
  }
  return count;
}

/** An expired lease is first only marked. Its worker may be alive, and about to renew it after an outage. */
async function markOverdue(store: Store, stage: StageName): Promise<number> {
  const { modifiedCount } = await sourceOf(store, stage).updateMany(
    {
      _ch001: Channel.Claimed,
      "_ch001_claim.node": { $exists: true },
      "_ch001_claim.overdue_at": { $exists: false },
      ...UNCOMMITTED,
      $expr: { $lt: [{ $add: ["$_ch001_claim.at", "$_ch001_claim.lease_ms"] }, "$$NOW"] },
    },
    { $currentDate: { "_ch001_claim.overdue_at": true } },
  );
  return modifiedCount;
}

async function takeBackLeases(store: Store, stage: StageName, now: number): Promise<number> {
  const holders = await sourceOf(store, stage).distinct("_ch001_claim.node", { _ch001: Channel.Claimed });
  if (holders.length === 0) return 0;
  const nodes = async (filter: Document) => ({
    "_ch001_claim.node": idsOf(
      await store.nodes.find({ _id: { $in: holders }, ...filter }, { projection: { _id: 1 } }).toArray(),
    ),
  });
  const overdue = {
    "_ch001_claim.overdue_at": { $lt: new Date(now - periods(store.settings.leaseMs).overdueMs) },
  };
  // A node that reports and does not renew a lease never heard of it: the answer to its take was lost.
  const free = await releaseClaims(store, stage, { ...overdue, ...(await nodes({ $expr: ONLINE })) });
  const crash = "its worker died or fell silent while running it (out of memory, perhaps).";
  return (
    free + (await releaseClaims(store, stage, { $or: [overdue, await nodes({ left: true })] }, { crash }))
  );
}

/** Claims that no entry stands for go back free. This alone rebuilds a Redis that lost its data. */
async function takeBackUnqueued(store: Store, stage: StageName, now: number): Promise<number> {
  const before = new Date(now - periods(store.settings.leaseMs).pollMs);
  const missing = await unqueued(store, stage, before);
  let count = 0;
  for await (const batch of inBatches(missing.values()))
    count += await releaseClaims(store, stage, holding(batch));
  return count;
}
