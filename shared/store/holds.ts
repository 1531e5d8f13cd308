import { randomUUID } from "node:crypto";
import { Fault } from "../errors.js";
import { periods } from "../periods.js";
import type { Store } from "./store.js";

interface Hold {
  _id: string;
  since: Date;
  at: Date;
  lease_ms: number;
}

const holdsOf = (store: Store) => store.db.collection<Hold>("holds");

/**
 * Keeps the sweep off files that `use` uploads or takes over, as a claim does for a worker. `use` calls `confirm`
 * before it writes the record that names them: that throws if the hold ran out.
 */
export async function withHold<T>(
  store: Store,
  use: (confirm: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const holds = holdsOf(store);
  const _id = randomUUID();
  const { leaseMs } = store.settings;
  await holds.updateOne(
    { _id },
    { $set: { lease_ms: leaseMs }, $currentDate: { since: true, at: true } },
    { upsert: true },
  );
  const confirm = async () => {
    const { matchedCount } = await holds.updateOne({ _id }, { $currentDate: { at: true } });
    if (matchedCount === 0)
      throw new Fault("The database was out of reach for too long. Run the command again.");
  };
  const timer = setInterval(() => confirm().catch(() => {}), periods(leaseMs).beatMs);
  try {
    return await use(confirm);
  } finally {
    clearInterval(timer);
    await holds.deleteOne({ _id }).catch(() => {}); // It runs out by itself.
  }
}

/** Drops the holds that ran out, and says when each of the others began. */
export async function liveHolds(store: Store): Promise<Date[]> {
  await holdsOf(store).deleteMany({ $expr: { $lt: [{ $add: ["$at", "$lease_ms"] }, "$$NOW"] } });
  return holdsOf(store)
    .find()
    .map(({ since }) => since)
    .toArray();
}
