import { randomUUID } from "node:crypto";
import type { Store } from "../db/store.js";
import { serverTime } from "../queue/server-time.js";
import { OperationalError } from "../runtime/errors.js";
import { periods } from "../runtime/periods.js";

interface Pin {
  _id: string;
  since: Date;
  at: Date;
  lease_ms: number;
}

const pinsOf = (store: Store) => store.db.collection<Pin>("holds");

/** A pin keeps the sweep from every file that is listed after it began. Unless it is renewed, it lasts for one lease. */
export async function openPin(store: Store): Promise<string> {
  const _id = randomUUID();
  await pinsOf(store).updateOne(
    { _id },
    { $set: { lease_ms: store.settings.leaseMs }, $currentDate: { since: true, at: true } },
    { upsert: true },
  );
  return _id;
}

/**
 * Keeps the sweep off files that `use` uploads or takes over, as a lease does for a worker. `use` calls `confirm`
 * before it writes the record that names them: that throws if the pin has expired.
 */
export async function withPin<T>(
  store: Store,
  use: (confirm: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const pins = pinsOf(store);
  const _id = await openPin(store);
  const confirm = async () => {
    const { matchedCount } = await pins.updateOne({ _id }, { $currentDate: { at: true } });
    if (matchedCount === 0)
      throw new OperationalError("The database was out of reach for too long. Run the command again.");
  };
  const timer = setInterval(() => confirm().catch(() => {}), periods(store.settings.leaseMs).beatMs);
  try {
    return await use(confirm);
  } finally {
    clearInterval(timer);
    await pins.deleteOne({ _id }).catch(() => {}); // It expires by itself.
  }
}

/** When the oldest pin began, or else now. Expired pins are dropped first. */
export async function oldestPin(store: Store): Promise<Date> {
  const now = await serverTime(store);
  await pinsOf(store).deleteMany({ $expr: { $lt: [{ $add: ["$at", "$lease_ms"] }, "$$NOW"] } });
  const oldest = await pinsOf(store).findOne({ since: { $lt: now } }, { sort: { since: 1 } });
  return oldest?.since ?? now;
}
