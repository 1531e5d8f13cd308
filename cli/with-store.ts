import type { Store } from "../shared/db/store.js";
import { readSettings } from "../shared/runtime/settings.js";
import { interruptSignal } from "./interrupt.js";

/** Opens the store for a command, and closes it (and the local servers) however the command ends. */
export async function withStore<T>(use: (store: Store, signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = interruptSignal();
  const { openStore } = await import("../shared/db/store.js");
  const store = await openStore(readSettings());
  try {
    signal.throwIfAborted();
    return await use(store, signal);
  } finally {
    await store.close();
  }
}
