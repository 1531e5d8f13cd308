import { recordDeparture, recordHeartbeat } from "../shared/db/nodes.js";
import { readRecipe } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import { usualWallS } from "../shared/db/usual-cost.js";
import { keyOf } from "../shared/domain/digest.js";
import { type ChannelRecord, GridState } from "../shared/domain/records.js";
import { type Claim, STAGES, type StageName } from "../shared/domain/stages.js";
import { type Commit, commitOutcomes } from "../shared/queue/commit.js";
import { claimRefOf, holding } from "../shared/queue/queue.js";
import { releaseClaims } from "../shared/queue/release.js";
import { renewLeases, saveProgress } from "../shared/queue/renew.js";
import { type Lessee, startLate, startQueued } from "../shared/queue/start.js";
import { coalesce } from "../shared/runtime/batches.js";
import { InputError } from "../shared/runtime/errors.js";
import { periods } from "../shared/runtime/periods.js";
import { addPoints } from "../stages/grid/add-points.js";
import { nearestModels } from "../stages/model/nearest-models.js";
import { reuseResults } from "../stages/reuse-results.js";
import { resultsOf, whyMalformed } from "../stages/stores.js";
import type { Assignment, Broker } from "./broker.js";

/** Several smaller takes keep the worker and the server busy at the same time. */
const MOST_TAKEN = 1000;

const startedAs = new WeakMap<Claim, ChannelRecord>();

/** The broker of a worker that talks to MongoDB and Redis itself. */
export function storeBroker(store: Store): Broker {
  const { queues } = store;
  const { notifier } = store.streams;
  const committer = (stage: StageName) =>
    coalesce((commits: Commit[]) => commitOutcomes(queues[stage], commits, resultsOf(store, stage)));
  const commit = { grid: committer("grid"), model: committer("model"), spectrum: committer("spectrum") };
  return {
    id: keyOf(store.settings.project, store.settings.mongoUrl?.replace(/\/\/.*@/, "//") ?? "local"),
    async heartbeat(report, claims) {
      await recordHeartbeat(store, report);
      const lost = STAGES.map((stage) =>
        renewLeases(
          queues[stage],
          claims.filter((claim) => claim.stage === stage),
        ),
      );
      return (await Promise.all(lost)).flat();
    },
    leave: (node, died) => recordDeparture(store, node, died),
    async take(node, stages, count, signal) {
      const notified = notifier.listen(stages.map((stage) => `queued:${stage}` as const));
      for (const stage of stages) {
        const assignments = await takeFrom(store, stage, node, count);
        if (assignments) return assignments;
      }
      await notified(periods(store.settings.leaseMs).pollMs, signal);
      return [];
    },
    async takeLate(node, stage, recId) {
      const record = await startLate(queues[stage], recId, node);
      return record && assign(stage, record);
    },
    usualWallS: ({ stage }, grid) => usualWallS(store, stage, grid),
    recipe: (_claim, id) => readRecipe(store, id),
    download: (_claim, file) => store.files.stream(file),
    upload: (_claim, name, content) => store.files.write(name, content),
    save: (claim, progress) => saveProgress(queues[claim.stage], claim, progress),
    async commit(claim, outcome) {
      const { stage, rec_id, token } = claim;
      const flaw = whyMalformed(stage, outcome);
      if (flaw) throw new InputError(`The ${stage} stage's outcome is malformed: ${flaw}.`);
      const held = await commit[stage]({ rec_id, token, outcome, record: startedAs.get(claim) });
      if (typeof held !== "boolean") throw held;
      return held;
    },
    async release(claim, how) {
      await releaseClaims(queues[claim.stage], holding([claim]), how);
    },
    nearest: (_claim, family, coords, count) => nearestModels(store, family, coords, count),
    async addPoints(_claim, name, revision, points) {
      const grid = await store.grids.findOne({ _id: name, _is_enable: 1, revision });
      if (grid) await addPoints(store, grid, points);
      return grid !== null;
    },
  };
}

/** Undefined if the stream had nothing. Entries that were stale, unwanted or reusable give no assignment. */
async function takeFrom(
  store: Store,
  stage: StageName,
  node: Lessee,
  count: number,
): Promise<Assignment[] | undefined> {
  const entries = await store.streams.read(stage, Math.min(count, MOST_TAKEN));
  if (entries.length === 0) return undefined;
  const started = await startQueued(store.queues[stage], entries, node);
  // If Redis fails now the leases are ours all the same, and the patrol removes the entries.
  void store.streams
    .remove(
      stage,
      entries.map(({ id }) => id),
    )
    .then(
      () => store.streams.notifier.notify(`ready:${stage}`),
      () => {},
    );
  const wanted = await keepWanted(store, stage, started);
  return (await reuseResults(store, stage, wanted)).map((record) => assign(stage, record));
}

/** A pause, a stop or a new submission may have come between a sniffer's look at the grid and its claim. */
async function keepWanted(
  store: Store,
  stage: StageName,
  records: ChannelRecord[],
): Promise<ChannelRecord[]> {
  const names = [...new Set(records.map(({ grid }) => grid))];
  const grids = await store.grids
    .find({ _id: { $in: names }, _is_enable: 1, state: GridState.Active }, { projection: { revision: 1 } })
    .toArray();
  const revisions = new Map(grids.map(({ _id, revision }) => [_id, revision]));
  const isWanted = (record: ChannelRecord) =>
    record._is_enable === 1 && record.next_recipe !== null && record.revision === revisions.get(record.grid);
  const unwanted = records.filter((record) => !isWanted(record));
  if (unwanted.length > 0) await releaseClaims(store.queues[stage], holding(unwanted.map(claimRefOf)));
  return records.filter(isWanted);
}

function assign(stage: StageName, record: ChannelRecord): Assignment {
  const claim = { stage, ...claimRefOf(record) };
  startedAs.set(claim, record);
  return { claim, record };
}
