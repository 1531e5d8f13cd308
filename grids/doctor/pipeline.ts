import { ensureIndexes, missingIndexes } from "../../shared/db/indexes.js";
import { onlineNodes } from "../../shared/db/nodes.js";
import type { Store } from "../../shared/db/store.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { STAGES } from "../../shared/domain/stages.js";
import { serverTime } from "../../shared/queue/server-time.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { allGridStatuses, gridBlockage } from "../status/status.js";
import { BY_MEND, type Finding, some } from "./finding.js";

/** Longer than cron is likely to leave between one-pass sniffers. */
const SILENT_SNIFFER_MS = 15 * 60_000;

/** Redis answers and has room. MongoDB has answered already, when the store was opened. */
export async function checkRedis(store: Store): Promise<Finding[]> {
  try {
    await store.streams.check();
    return [];
  } catch (error) {
    const advice =
      "Mend or start Redis, or correct STARGRID_REDIS_URL. It may come back empty: the patrol refills it.";
    return [{ level: "fault", problem: messageOf(error), advice }];
  }
}

/** Each unfinished grid has its recipes, and the sniffers and workers that it needs. */
export async function checkPipeline(store: Store): Promise<Finding[]> {
  const findings = await checkRecipes(store);
  for (const node of await onlineNodes(store)) {
    if (!node.out_of_service) continue;
    const problem = `The node ${node._id} is out of service: ${node.out_of_service}`;
    findings.push({
      level: "fault",
      problem,
      advice: "It goes back into service by itself once that is mended.",
    });
  }
  for (const grid of await store.grids.find({ _is_enable: 1 }).toArray()) {
    const blockage = await gridBlockage(store, grid);
    if (!blockage) continue;
    findings.push({
      level: blockage.isFault ? "fault" : "note",
      problem: `${grid._id} cannot go on. ${blockage.reason}`,
      advice: blockage.isFault
        ? "The grid goes on by itself once that is mended."
        : `"stargrid up" starts sniffers and a worker, and "stargrid work" a worker alone; "stargrid retry" repeats what has failed.`,
    });
  }
  return [...findings, ...(await checkSniffers(store))];
}

/** While a grid is unfinished, every stage has a sniffer, and there is a patrol. */
async function checkSniffers(store: Store): Promise<Finding[]> {
  const statuses = await allGridStatuses(store);
  if (!statuses.some(({ state }) => state === "running" || state === "expanding")) return [];
  const since = new Date(Number(await serverTime(store)) - SILENT_SNIFFER_MS);
  const heard = await store.snifferLog.distinct("serves", { at: { $gt: since } });
  const silent = [...STAGES, "patrol" as const].filter((name) => !heard.includes(name));
  if (silent.length === 0) return [];
  const problem = `Grids are waiting, and these sniffers made no pass in ${formatDuration(SILENT_SNIFFER_MS / 1000)}: ${silent.join(", ")}.`;
  return [{ level: "note", problem, advice: `Start them with "stargrid sniff ${silent.join(" ")}".` }];
}

async function checkRecipes(store: Store): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const grid of await store.grids.find({ _is_enable: 1 }).toArray()) {
    const ids = [grid.next_recipe, grid.model_recipe, grid.spectrum_recipe].filter((id) => id !== null);
    if ((await store.recipes.countDocuments({ _id: { $in: ids } })) === new Set(ids).size) continue;
    if (!(await store.grids.findOne({ _id: grid._id, _is_enable: 1, revision: grid.revision }))) continue;
    findings.push({
      level: "fault",
      problem: `The programs or settings of ${grid._id} are missing from the database.`,
      advice: `Run ${BY_MEND}, then submit the grid again. Its results are kept.`,
      mend: () => store.grids.updateOne({ _id: grid._id }, { $set: { spec_key: "" } }),
    });
  }
  return findings;
}

/** Some queries name their index, and fail without it. */
export async function checkIndexes({ db }: Store): Promise<Finding[]> {
  const missing = await missingIndexes(db);
  if (missing.length === 0) return [];
  const problem = `Indexes are missing: ${some(missing)}.`;
  return [{ level: "fault", problem, advice: `${BY_MEND} builds them.`, mend: () => ensureIndexes(db) }];
}
