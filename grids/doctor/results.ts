import { summarizeRecipes } from "../../shared/db/recipes.js";
import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import { counted } from "../../shared/domain/counted.js";
import { formatParams } from "../../shared/domain/params.js";
import type { GridRecord, PointRecord, SpectrumRecord } from "../../shared/domain/records.js";
import { ROUTES, recordId } from "../../shared/domain/stages.js";
import { claimOf, failureOf, IS, STATE_FIELDS, stateOf } from "../../shared/queue/channel.js";
import { reopen } from "../../shared/queue/reopen.js";
import { groupBy, idsOf, inBatches } from "../../shared/runtime/batches.js";
import { stageStore } from "../../stages/stores.js";
import { BY_MEND, type Finding, seenTwice, some } from "./finding.js";

type Stage = "model" | "spectrum";
type Row = PointRecord & Partial<Pick<SpectrumRecord, "model_id">>;

const FIELDS = ["grid", "key", "params", "model_id", "next_recipe", "_is_enable"];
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
  const findings = await checkPointCount(store, grid);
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

async function findBreaches(store: Store, stage: Stage, grid: string): Promise<Map<string, Breach>> {
  const sources = store.db.collection<Row>(ROUTES[stage].source);
  const results = store.db.collection<Row>(ROUTES[stage].output);
  const byId = async (collection: typeof sources, ids: string[]) =>
    new Map((await collection.find({ _id: { $in: ids } }, ROW).toArray()).map((row) => [row._id, row]));
  const breaches = new Map<string, Breach>();

  for await (const batch of inBatches(sources.find({ grid, _is_enable: 1 }, ROW))) {
    const wanted = await resultIds(store, stage, batch);
    const found = await byId(results, [...wanted.values()]);
    for (const source of batch.filter(({ _id }) => wanted.has(_id))) {
      const result = found.get(wanted.get(source._id) ?? "");
      const kind = judge(source, result);
      if (kind) breaches.set(`${kind} ${source._id}`, { kind, source, result });
    }
  }
  for await (const batch of inBatches(results.find({ grid, _is_enable: 1 }, ROW))) {
    const sourceId = (result: Row) => result.model_id ?? result._id;
    const found = await byId(sources, batch.map(sourceId));
    const wanted = await resultIds(store, stage, [...found.values()]);
    for (const result of batch) {
      const source = found.get(sourceId(result));
      if (source && claimOf(source)) continue; // Publishing has yet to settle it.
      // A model shares its id with its point, also when it was imported and the point has no recipe.
      if (source?._is_enable === 1 && (stage === "model" || wanted.get(source._id) === result._id)) continue;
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

/** The id of each record's result, where it has a next step. */
async function resultIds(store: Store, stage: Stage, sources: Row[]): Promise<Map<string, string>> {
  const recipes = await summarizeRecipes(
    store,
    sources.flatMap((source) => source.next_recipe ?? []),
  );
  const ids = new Map<string, string>();
  for (const source of sources) {
    const recipe = recipes.get(source.next_recipe ?? "");
    const key = recipe && stageStore(stage).keyOf?.(source, recipe);
    if (key) ids.set(source._id, recordId(source.grid, key));
  }
  return ids;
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
        .collection<Row>(ROUTES[stage].output)
        .updateMany({ _id }, { $set: { _is_enable: how === "enable" ? 1 : 0 } });
    }
  }
  await voidTally(store, grid);
  store.streams.notifier.notify(`ready:${stage}`, "progress");
}
