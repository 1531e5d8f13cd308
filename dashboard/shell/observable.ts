import { useLayoutEffect, useState } from "preact/hooks";

/** A value that the whole page shares. Components subscribe to it with `useObservable`. */
export class Observable<Value> {
  private readonly listeners = new Set<() => void>();
  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useObservable<Value>(observable: Observable<Value>): Value {
  const [, setSeen] = useState(observable.value);
  useLayoutEffect(() => observable.listen(() => setSeen(observable.value)), [observable]);
  return observable.value;
}
