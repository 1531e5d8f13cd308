import { useLayoutEffect, useState } from "preact/hooks";

/** A value of the whole page, which components follow through `useCell`. */
export class Cell<Value> {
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

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, setSeen] = useState(cell.value);
  useLayoutEffect(() => cell.listen(() => setSeen(cell.value)), [cell]);
  return cell.value;
}
