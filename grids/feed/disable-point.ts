import type { Store } from "../../shared/db/store.js";
import { voidTally } from "../../shared/db/tally.js";
import type { PointRecord } from "../../shared/domain/records.js";

/** Takes one point and its results out of a grid's counts and exports. They stay stored. */
export async function disablePoint(
  store: Store,
  { _id, grid, params }: Pick<PointRecord, "_id" | "grid" | "params">,
): Promise<void> {
  const disable = { $set: { _is_enable: 0 as const } };
  // Upstream goes first, so that a result that is being published follows its source.
  await store.points.updateOne({ _id }, disable);
  await store.models.updateOne({ _id }, disable);
  await store.requests.updateMany({ model_id: _id }, disable);
  await store.spectra.updateMany({ grid, _is_enable: 1, "params.teff": params.teff, model_id: _id }, disable);
  await voidTally(store, grid);
}
