import { randomUUID } from "node:crypto";
import type { Store } from "../db/store.js";
import { serverTime } from "../queue/server-time.js";
import { OperationalError } from "../runtime/errors.js";
import { periods } from "../runtime/periods.js";

interface Hold {
  _id: string;
  since: Date;
  at: Date;
  lease_ms: number;
}

const holdsOf = (store: Store) => store.db.collection<Hold>("holds");

/** Left alone, the hold lasts for one lease. */
export async function openPin(store: Store): Promise<string> {
  const _id = randomUUID();
  await holdsOf(store).updateOne(
    { _id },
    { $set: { lease_ms: store.settings.leaseMs }, $currentDate: { since: true, at: true } },
    { upsert: true },
  );
  return _id;
}

/**
 * Keeps the sweep off files that `use` uploads or takes over, as a claim does for a worker. `use` calls `confirm`
 * before it writes the record that names them: that throws if the hold ran out.
 */
export async function withPin<T>(
  store: Store,
  use: (confirm: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const holds = holdsOf(store);
  const _id = await openPin(store);
  const confirm = async () => {
    const { matchedCount } = await holds.updateOne({ _id }, { $currentDate: { at: true } });
    if (matchedCount === 0)
      throw new OperationalError("The database was out of reach for too long. Run the command again.");
  };
  const timer = setInterval(() => confirm().catch(() => {}), periods(store.settings.leaseMs).beatMs);
  try {
    return await use(confirm);
  } finally {
    clearInterval(timer);
    await holds.deleteOne({ _id }).catch(() => {}); // It runs out by itself.
  }
}

/** When the oldest hold began, or else now. Holds that ran out are dropped first. */
export async function oldestPin(store: Store): Promise<Date> {
  const now = await serverTime(store);
  await holdsOf(store).deleteMany({ $expr: { $lt: [{ $add: ["$at", "$lease_ms"] }, "$$NOW"] } });
  const oldest = await holdsOf(store).findOne({ since: { $lt: now } }, { sort: { since: 1 } });
  return oldest?.since ?? now;
}
