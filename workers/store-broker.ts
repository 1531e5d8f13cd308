import { recordDeparture, recordHeartbeat } from "../shared/db/nodes.js";
import { readRecipe } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import { usualWallS } from "../shared/db/usual-cost.js";
import { keyOf } from "../shared/domain/digest.js";
import { type ChannelRecord, GridState } from "../shared/domain/records.js";
import type { StageName } from "../shared/domain/stages.js";
import { type Claim, hintOf, holding } from "../shared/queue/channel.js";
import { type Commit, commitOutcomes } from "../shared/queue/commit.js";
import { releaseClaims } from "../shared/queue/release.js";
import { renewLeases, saveProgress } from "../shared/queue/renew.js";
import { type Lessee, startLate, startQueued } from "../shared/queue/start.js";
import { coalesce } from "../shared/runtime/batches.js";
import { periods } from "../shared/runtime/periods.js";
import { addPoints } from "../stages/grid/add-points.js";
import { nearestModels } from "../stages/model/nearest-models.js";
import { reuseResults } from "../stages/reuse-results.js";
import type { Assignment, Broker } from "./broker.js";

/** Several smaller takes keep the worker and the server busy at the same time. */
const MOST_TAKEN = 1000;

const startedAs = new WeakMap<Claim, ChannelRecord>();

/** The broker of a worker that talks to MongoDB and Redis itself. */
export function storeBroker(store: Store): Broker {
  const { notifier } = store.streams;
  const committer = (stage: StageName) =>
    coalesce((commits: Commit[]) => commitOutcomes(store, stage, commits));
  const commit = { grid: committer("grid"), model: committer("model"), spectrum: committer("spectrum") };
  return {
    id: keyOf(store.settings.project, store.settings.mongoUrl?.replace(/\/\/.*@/, "//") ?? "local"),
    async heartbeat(report, claims) {
      await recordHeartbeat(store, report);
      return renewLeases(store, claims);
    },
    leave: (node) => recordDeparture(store, node),
    async take(node, stages, count, signal) {
      const rung = notifier.listen(stages.map((stage) => `queued:${stage}` as const));
      for (const stage of stages) {
        const assignments = await takeFrom(store, stage, node, count);
        if (assignments) return assignments;
      }
      await rung(periods(store.settings.leaseMs).pollMs, signal);
      return [];
    },
    async takeLate(node, stage, recId) {
      const record = await startLate(store, stage, recId, node);
      return record && assign(stage, record);
    },
    usualWallS: (stage, grid) => usualWallS(store, stage, grid),
    recipe: (id) => readRecipe(store, id),
    download: (file) => store.files.stream(file),
    upload: (name, content) => store.files.write(name, content),
    save: (claim, progress) => saveProgress(store, claim, progress),
    commit: (claim, outcome) =>
      commit[claim.stage]({
        rec_id: claim.rec_id,
        token: claim.token,
        outcome,
        record: startedAs.get(claim),
      }),
    async release(claim, how) {
      await releaseClaims(store, claim.stage, holding([claim]), how);
    },
    nearest: (family, coords, count) => nearestModels(store, family, coords, count),
    async addPoints(name, revision, points) {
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
  const started = await startQueued(store, stage, entries, node);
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
  if (unwanted.length > 0) await releaseClaims(store, stage, holding(unwanted.map(hintOf)));
  return records.filter(isWanted);
}

function assign(stage: StageName, record: ChannelRecord): Assignment {
  const claim = { stage, ...hintOf(record) };
  startedAs.set(claim, record);
  return { claim, record };
}
