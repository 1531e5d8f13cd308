import { useEffect, useState } from "preact/hooks";
import type { Json } from "../../shared/api/schemas.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { Cell, useCell } from "../shell/cell.js";
import { json, RequestError } from "./request.js";

const EVERY_MS = 2000;
/** A slow question is asked less often, so that an open page takes at most a tenth of the server's time. */
const REST_PER_WORK = 9;
const LONGEST_REST_MS = 30_000;

const changes = new Cell(0);

/** Has every live view ask again now. */
export function refresh(): void {
  changes.set(changes.value + 1);
}
document.addEventListener("visibilitychange", () => document.hidden || refresh());

export interface Answer<Value> {
  value?: Value;
  error?: string;
}

/**
 * The answer to the question that `key` names, or none while `key` is undefined. A live one is asked again for as
 * long as the tab is in sight. Through an outage the last answer stands.
 */
export function useAnswer<Value>(
  key: string | undefined,
  ask: (signal: AbortSignal) => Promise<Value>,
  { live = false } = {},
): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value> & { key?: string }>({});
  const change = useCell(changes);
  useEffect(() => {
    if (key === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    async function round() {
      const start = performance.now();
      let restMs: number | undefined;
      try {
        const value = await ask(signal);
        if (signal.aborted) return;
        setAnswer({ key, value });
        if (live && !document.hidden) restMs = REST_PER_WORK * (performance.now() - start);
      } catch (error) {
        if (signal.aborted) return;
        // A TypeError is a download that broke off.
        const passing = error instanceof RequestError ? error.passing : error instanceof TypeError;
        setAnswer((last) => ({ ...(passing && last.key === key && last), key, error: messageOf(error) }));
        if (live || passing) restMs = 0;
      }
      if (restMs !== undefined)
        timer = window.setTimeout(round, Math.min(LONGEST_REST_MS, Math.max(EVERY_MS, restMs)));
    }
    void round();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, live, live && change]);
  return answer.key === key ? answer : {};
}

/** What the API says at a path, kept up to date. */
export function useLive<Value>(path: string): Answer<Json<Value>> {
  return useAnswer(path, (signal) => json<Json<Value>>(path, { signal }), { live: true });
}

/** What the API says at a path whose answer does not change. */
export function useOnce<Value>(path: string | undefined): Answer<Json<Value>> {
  return useAnswer(path, (signal) => json<Json<Value>>(path ?? "", { signal }));
}
