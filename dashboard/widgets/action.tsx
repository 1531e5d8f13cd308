import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../shared/runtime/errors.js";
import { refresh } from "../api/use-answer.js";
import { Cell, useCell } from "../shell/cell.js";
import { Notice, type Tone } from "./card.js";
import { Dialog } from "./dialog.js";

const SHOWN_MS = 5000;

export const report = new Cell<{ tone: Tone; text: string } | undefined>(undefined);

interface Props {
  /** Text that it returns is shown as its outcome. */
  act(): Promise<unknown>;
  /** Asked first, of an action that is hard to undo. */
  confirm?: { title: string; text: string };
  class?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button that asks something of the server and reports how it went. */
export function Action({ act, confirm, class: style, disabled, children }: Props) {
  const [phase, setPhase] = useState<"idle" | "asking" | "busy">("idle");
  async function run() {
    setPhase("busy");
    try {
      const text = await act();
      report.set(typeof text === "string" ? { tone: "good", text } : undefined);
    } catch (error) {
      report.set({ tone: "error", text: messageOf(error) });
    }
    setPhase("idle");
    refresh();
  }
  // A busy button is not disabled outright, which would drop the keyboard's focus.
  const press = () => phase === "idle" && (confirm ? setPhase("asking") : run());
  return (
    <>
      <button
        type="button"
        class={style}
        disabled={disabled}
        aria-disabled={phase === "busy"}
        onClick={press}
      >
        {children}
      </button>
      {confirm && phase === "asking" && (
        <Dialog title={confirm.title} verb={children} onAccept={run} onClose={() => setPhase("idle")}>
          <p>{confirm.text}</p>
        </Dialog>
      )}
    </>
  );
}

/** The outcome of the last action. Bad news stays until it is dismissed. */
export function Toast() {
  const shown = useCell(report);
  useEffect(() => {
    if (shown?.tone !== "good") return;
    const timer = setTimeout(() => report.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toast">
      {shown && (
        <Notice tone={shown.tone}>
          <div class="row">
            {shown.text}
            {shown.tone !== "good" && (
              <button type="button" onClick={() => report.set(undefined)}>
                Dismiss
              </button>
            )}
          </div>
        </Notice>
      )}
    </div>
  );
}
