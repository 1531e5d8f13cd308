import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import { counted } from "../../shared/domain/counted.js";
import { formatParams } from "../../shared/domain/params.js";
import type { GridRecord, PointRecord } from "../../shared/domain/records.js";
import { STAGE_COLLECTIONS } from "../../shared/domain/stages.js";
import { claimOf, failureOf, IS, STATE_FIELDS, stateOf } from "../../shared/queue/channel.js";
import { reopen } from "../../shared/queue/reopen.js";
import { groupBy, idsOf, inBatches } from "../../shared/runtime/batches.js";
import { requestSpectra, wantedSpectra } from "../../stages/spectrum/requests.js";
import { BY_MEND, type Finding, seenTwice, some } from "./finding.js";

type Stage = "model" | "spectrum";
type Row = PointRecord;

const FIELDS = ["params", "next_recipe", "_is_enable"];
const ROW = { projection: { ...Object.fromEntries(FIELDS.map((field) => [field, 1])), ...STATE_FIELDS } };

const BREACHES = {
  missing: { what: "is marked done and has no", mend: "reopen" },
  hidden: { what: "is current and has only a disabled", mend: "enable" },
  unexplained: { what: "failed with no reason and has no", mend: "reopen" },
  both: { what: "is marked failed and has a", mend: "reopen" },
  extra: { what: "was replaced or removed and still has a current", mend: "disable" },
} as const;
const MENDS = {
  reopen: "makes it ready again",
  enable: "enables the result",
  disable: "disables the result",
};

interface Breach {
  kind: keyof typeof BREACHES;
  source: Row | undefined;
  result: Row | undefined;
}

/** Every point of a grid has exactly one current result, or one explained failure, or is still to be done. */
export async function checkResults(store: Store, grid: GridRecord): Promise<Finding[]> {
  if (stateOf(grid) !== "done") return []; // An expansion enables and disables records as it goes.
  const findings = [...(await checkPointCount(store, grid)), ...(await checkRequests(store, grid))];
  for (const stage of ["model", "spectrum"] as const) {
    const breaches = await seenTwice(() => findBreaches(store, stage, grid._id));
    for (const [kind, group] of groupBy(breaches.values(), (breach) => breach.kind)) {
      const points = group
        .flatMap(({ source, result }) => (source ?? result)?.params ?? [])
        .map(formatParams);
      findings.push({
        level: "fault",
        problem: `In ${grid._id}, a point ${BREACHES[kind].what} ${stage}: ${some(points)}.`,
        advice: `${BY_MEND} ${MENDS[BREACHES[kind].mend]}.`,
        mend: () => mend(store, stage, grid._id, group),
      });
    }
  }
  const unchanged = await store.grids.findOne({ _id: grid._id, _is_enable: 1, revision: grid.revision });
  return unchanged ? findings : [];
}

async function checkPointCount(store: Store, { _id, points, revision, fed }: GridRecord): Promise<Finding[]> {
  if (fed && fed.settled !== fed.batches) return []; // The count is not exact until a feeder has settled it.
  const stored = await store.points.countDocuments({ grid: _id, _is_enable: 1 });
  if (stored >= points) return [];
  return [
    {
      level: "fault",
      problem: `${_id} has ${counted(points)} points, and only ${counted(stored)} are stored.`,
      advice: `${BY_MEND} has the grid expanded again.`,
      mend: () => reopen(store.queues.grid, { _id, revision, ...IS.done }),
    },
  ];
}

/** A model that is marked done or failed has all of its spectrum requests. The patrol sees to the other models. */
async function checkRequests(store: Store, grid: GridRecord): Promise<Finding[]> {
  const wanted = (await wantedSpectra(store, grid.spectrum_recipe)).length;
  if (wanted === 0) return [];
  const lacking = await seenTwice(async () => {
    const found = new Map<string, Row["params"]>();
    const closed = store.models.find(
      { grid: grid._id, _is_enable: 1, ...IS.closed },
      { projection: { params: 1 } },
    );
    for await (const batch of inBatches(closed)) {
      const requests = store.requests.find(
        { model_id: idsOf(batch), _is_enable: 1 },
        { projection: { model_id: 1 } },
      );
      const byModel = groupBy(await requests.toArray(), ({ model_id }) => model_id);
      for (const { _id, params } of batch)
        if ((byModel.get(_id)?.length ?? 0) < wanted) found.set(_id, params);
    }
    return found;
  });
  if (lacking.size === 0) return [];
  return [
    {
      level: "fault",
      problem: `In ${grid._id}, a model lacks a spectrum request: ${some([...lacking.values()].map(formatParams))}.`,
      advice: `${BY_MEND} makes the request again.`,
      async mend() {
        for await (const ids of inBatches(lacking.keys())) await requestSpectra(store, ids);
      },
    },
  ];
}

async function findBreaches(store: Store, stage: Stage, grid: string): Promise<Map<string, Breach>> {
  const sources = store.db.collection<Row>(STAGE_COLLECTIONS[stage].queue);
  const results = store.db.collection<Row>(STAGE_COLLECTIONS[stage].output);
  // A result has the id of its source.
  const twins = async (collection: typeof sources, rows: Row[]) =>
    new Map((await collection.find({ _id: idsOf(rows) }, ROW).toArray()).map((row) => [row._id, row]));
  const breaches = new Map<string, Breach>();

  for await (const batch of inBatches(sources.find({ grid, _is_enable: 1 }, ROW))) {
    const found = await twins(results, batch);
    for (const source of batch.filter(({ next_recipe }) => next_recipe !== null)) {
      const result = found.get(source._id);
      const kind = judge(source, result);
      if (kind) breaches.set(`${kind} ${source._id}`, { kind, source, result });
    }
  }
  for await (const batch of inBatches(results.find({ grid, _is_enable: 1 }, ROW))) {
    const found = await twins(sources, batch);
    for (const result of batch) {
      const source = found.get(result._id);
      // The result of a claimed record is still being published.
      if (source && (claimOf(source) || source._is_enable === 1)) continue;
      breaches.set(`extra ${result._id}`, { kind: "extra", source, result });
    }
  }
  return breaches;
}

function judge(source: Row, result: Row | undefined): Breach["kind"] | undefined {
  if (stateOf(source) === "done" && !result) return "missing";
  if (stateOf(source) === "done" && result?._is_enable !== 1) return "hidden";
  if (stateOf(source) !== "failed") return undefined;
  if (result?._is_enable === 1) return "both";
  return failureOf(source)?.reason ? undefined : "unexplained";
}

async function mend(
  store: Store,
  stage: Stage,
  grid: string,
  breaches: [Breach, ...Breach[]],
): Promise<void> {
  const how = BREACHES[breaches[0].kind].mend;
  for await (const batch of inBatches(breaches)) {
    if (how === "reopen") {
      const _id = idsOf(batch.flatMap(({ source }) => source ?? []));
      await reopen(store.queues[stage], { _id });
    } else {
      const _id = idsOf(batch.flatMap(({ result }) => result ?? []));
      await store.db
        .collection<Row>(STAGE_COLLECTIONS[stage].output)
        .updateMany({ _id }, { $set: { _is_enable: how === "enable" ? 1 : 0 } });
    }
  }
  await voidTally(store, grid);
  store.streams.notifier.notify(`ready:${stage}`, "progress");
}
