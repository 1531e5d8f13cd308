import { useEffect, useState } from "preact/hooks";
import type { Json } from "../../shared/api/schemas.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { Observable, useObservable } from "../shell/observable.js";
import { json, RequestError } from "./request.js";

const EVERY_MS = 2000;
/** A slow request is repeated less often, so that an open page takes at most a tenth of the server's time. */
const PAUSE_PER_WORK = 9;
const LONGEST_PAUSE_MS = 30_000;

const changes = new Observable(0);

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
 * Calls `ask` whenever `key` changes, unless it is undefined. With `live`, the call is repeated while the tab is
 * visible. During an outage the last answer is kept.
 */
export function useAnswer<Value>(
  key: string | undefined,
  ask: (signal: AbortSignal, key: string) => Promise<Value>,
  { live = false } = {},
): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value> & { key?: string }>({});
  const change = useObservable(changes);
  useEffect(() => {
    if (key === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    const round = async () => {
      const start = performance.now();
      let pauseMs: number | undefined;
      try {
        const value = await ask(signal, key);
        if (signal.aborted) return;
        setAnswer({ key, value });
        if (live && !document.hidden) pauseMs = PAUSE_PER_WORK * (performance.now() - start);
      } catch (error) {
        if (signal.aborted) return;
        // A TypeError is a download that broke off.
        const isTransient = error instanceof RequestError ? error.isTransient : error instanceof TypeError;
        setAnswer((last) => ({ ...(isTransient && last.key === key && last), key, error: messageOf(error) }));
        if (live || isTransient) pauseMs = 0;
      }
      if (pauseMs !== undefined)
        timer = window.setTimeout(round, Math.min(LONGEST_PAUSE_MS, Math.max(EVERY_MS, pauseMs)));
    };
    void round();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, live, live && change]);
  return answer.key === key ? answer : {};
}

/** What the API says at a path, kept up to date. */
export function useLive<Value>(path: string | undefined): Answer<Json<Value>> {
  return useAnswer(path, (signal, key) => json<Json<Value>>(key, { signal }), { live: true });
}

/** What the API says at a path whose answer does not change. */
export function useOnce<Value>(path: string | undefined): Answer<Json<Value>> {
  return useAnswer(path, (signal, key) => json<Json<Value>>(key, { signal }));
}
