import { LRUCache } from "lru-cache";

const FRESH_MS = 500;
/** An answer is kept this many times as long as it took, so viewers never take much of the database's time. */
const REST_FACTOR = 10;
const LONGEST_MS = 30_000;

/** Answers that many viewers poll for, computed once for them all. */
export class Recent {
  private answers = newCache();

  async get<T>(key: unknown[], compute: () => Promise<T>): Promise<T> {
    return (await this.answers.forceFetch(JSON.stringify(key), { context: compute })).answer as T;
  }

  /** After a change, so that whoever made it sees it at once. Clearing the cache would fail the requests under way. */
  forget(): void {
    this.answers = newCache();
  }
}

function newCache() {
  return new LRUCache<string, { answer: unknown }, () => Promise<unknown>>({
    ttl: FRESH_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: compute, options }) {
      const beganMs = performance.now();
      const answer = await compute();
      const restMs = Math.round(REST_FACTOR * (performance.now() - beganMs));
      options.ttl = Math.min(LONGEST_MS, Math.max(FRESH_MS, restMs));
      return { answer };
    },
  });
}
