import { TALLY_INDEX } from "../../shared/db/indexes.js";
import type { Store } from "../../shared/db/store.js";
import { serverTime } from "../../shared/queue/server-time.js";
import { findGrid } from "../query.js";

const MOST = 5000;
const FEWEST = 20;
const WINDOW_MS = 120_000;

/** How many points a grid finishes in an hour; null until it has finished one since it was submitted or resumed. */
export async function pointsPerHour(store: Store, name: string): Promise<number | null> {
  const { spectrum_recipe, submitted_at, resumed_at } = await findGrid(store, name);
  const since = resumed_at && resumed_at > submitted_at ? resumed_at : submitted_at;
  const results: Store["models"] | Store["spectra"] = spectrum_recipe ? store.spectra : store.models;
  const latest = await results
    .aggregate<{ at: Date }>(
      [
        { $match: { grid: name, _is_enable: 1, finished_at: { $gte: since } } },
        { $sort: { finished_at: -1 } },
        { $limit: MOST + 1 },
        { $project: { _id: 0, at: "$finished_at" } },
      ],
      { hint: TALLY_INDEX },
    )
    .toArray();
  const now = Number(await serverTime(store));
  return hourlyRate(
    latest.map(({ at }) => now - Number(at)),
    now - Number(since),
  );
}

/**
 * The rate over the last two minutes, or over as long as the last twenty results took if that is longer. `agesMs`
 * rise. The time since the last result counts, so the rate of a stalled grid falls.
 */
export function hourlyRate(agesMs: number[], gridAgeMs: number): number | null {
  const recent = agesMs.filter((age) => age <= WINDOW_MS).length;
  const count = Math.min(agesMs.length, MOST, Math.max(FEWEST, recent));
  const spanMs =
    recent >= FEWEST && recent < MOST ? Math.min(WINDOW_MS, gridAgeMs) : (agesMs[count] ?? gridAgeMs);
  return count > 0 && spanMs > 0 ? (3_600_000 * count) / spanMs : null;
}
