import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../../shared/runtime/errors.js";
import { outage } from "../api/request.js";
import { refresh } from "../api/use-answer.js";
import { useObservable } from "../shell/observable.js";
import { toast } from "../shell/toast.js";
import { Notice } from "./card.js";
import { Dialog } from "./dialog.js";

const SHOWN_MS = 5000;

interface Props {
  /** Text that it returns is shown as its outcome. */
  act(): unknown;
  /** A question to ask first, for an action that is hard to undo. */
  confirm?: { title: string; text: string } | undefined | false;
  class?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button that runs an action and reports its outcome. */
export function Action({ act, confirm, class: style, disabled, children }: Props) {
  const [phase, setPhase] = useState<"idle" | "asking" | "busy">("idle");
  async function run() {
    setPhase("busy");
    try {
      const text = await act();
      toast.set(typeof text === "string" ? { tone: "good", text } : undefined);
    } catch (error) {
      toast.set({ tone: "error", text: messageOf(error), isOutage: outage.value !== undefined });
    }
    setPhase("idle");
    refresh();
  }
  // By the second click of a double click, Pause may already have become Resume.
  const press = ({ detail: clicks }: MouseEvent) =>
    phase === "idle" && clicks < 2 && (confirm ? setPhase("asking") : run());
  return (
    <>
      {/* A disabled button would lose the keyboard's focus, so a busy one is only marked. */}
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

/**
 * Shows the outcome of the last action. A success goes after a few seconds. An error stays until it is dismissed,
 * the `view` changes or, if it was an outage, the server answers again.
 */
export function Toast({ view }: { view: string }) {
  const shown = useObservable(toast);
  const isDisconnected = useObservable(outage) !== undefined;
  useEffect(() => {
    if (shown?.isOutage && !isDisconnected) toast.set(undefined);
    if (shown?.tone !== "good") return;
    const timer = setTimeout(() => toast.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown, isDisconnected]);
  useLayoutEffect(() => {
    if (toast.value?.tone === "error") toast.set(undefined);
  }, [view]);
  return (
    <div class="toast">
      {shown && (
        <Notice tone={shown.tone}>
          <div class="row">
            {shown.text}
            {shown.tone !== "good" && (
              <button type="button" onClick={() => toast.set(undefined)}>
                Dismiss
              </button>
            )}
          </div>
        </Notice>
      )}
    </div>
  );
}
