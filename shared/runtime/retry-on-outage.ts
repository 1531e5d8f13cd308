import pRetry from "p-retry";
import { isConnectionError, messageOf } from "./errors.js";
import { log } from "./log.js";

/** Tries a request through an outage of any length, with backoff. Once `signal` aborts it is tried only once. */
export async function retryOnOutage<T>(
  request: () => Promise<T>,
  signal: AbortSignal,
  maxDelayMs: number,
): Promise<T> {
  try {
    return await request();
  } catch (error) {
    if (!isConnectionError(error) || signal.aborted) throw error;
    log.warn(`waiting for the servers: ${messageOf(error)}`);
  }
  // p-retry drops an answer that comes after the abort, and that may be a lease to hand back.
  let answer: { value: T } | undefined;
  const attempt = async () => {
    answer = { value: await request() };
    return answer.value;
  };
  return pRetry(attempt, {
    retries: Infinity,
    minTimeout: Math.min(250, maxDelayMs),
    maxTimeout: maxDelayMs,
    randomize: true,
    shouldRetry: ({ error }) => isConnectionError(error),
    signal,
  }).catch((error) => (answer ? answer.value : Promise.reject(error)));
}
