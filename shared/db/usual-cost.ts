import { STAGE_COLLECTIONS, type StageName } from "../domain/stages.js";
import { TALLY_INDEX } from "./indexes.js";
import type { Store } from "./store.js";

const SAMPLE = 20;
const QUANTILE = 0.9;

/** The seconds within which nine in ten of a grid's latest results were made; 0 before the first. */
export async function usualWallS(store: Store, stage: StageName, grid: string): Promise<number> {
  if (stage === "grid") return 0;
  const latest = await store.db
    .collection(STAGE_COLLECTIONS[stage].output)
    .aggregate<{ wall_s: number }>(
      [
        { $match: { grid, _is_enable: 1 } },
        { $sort: { finished_at: -1 } },
        { $limit: SAMPLE },
        { $project: { wall_s: { $max: ["$cpu_s", { $sum: "$attempts.wall_s" }] } } },
        { $sort: { wall_s: 1 } },
      ],
      { hint: TALLY_INDEX },
    )
    .toArray();
  return latest[Math.ceil(QUANTILE * latest.length) - 1]?.wall_s ?? 0;
}
