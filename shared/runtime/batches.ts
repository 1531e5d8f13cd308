/** Small enough that an update by ids ends well within the deadline of an operation. */
export const BATCH = 5000;

export async function* inBatches<T>(
  items: AsyncIterable<T> | Iterable<T>,
  size = BATCH,
): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function idsOf<Id>(records: { _id: Id }[]): { $in: Id[] } {
  return { $in: records.map(({ _id }) => _id) };
}

/** Joins calls that arrive together into one. A lone call leaves at once, so only load makes batches. */
export function coalesce<In, Out>(
  flush: (items: In[]) => Promise<Out[]>,
  maxInFlight = 2,
): (item: In) => Promise<Out> {
  const waiting: { item: In; resolve(value: Out): void; reject(error: unknown): void }[] = [];
  let inFlight = 0;
  const drain = async () => {
    inFlight++;
    do {
      await new Promise(setImmediate);
      const calls = waiting.splice(0, BATCH);
      if (calls.length === 0) break;
      try {
        const results = await flush(calls.map(({ item }) => item));
        for (const [i, result] of results.entries()) calls[i]?.resolve(result);
      } catch (error) {
        for (const call of calls) call.reject(error);
      }
    } while (waiting.length > 0);
    inFlight--;
  };
  return (item) =>
    new Promise((resolve, reject) => {
      if (waiting.push({ item, resolve, reject }) === 1 && inFlight < maxInFlight) void drain();
    });
}
