import type { ComponentChildren } from "preact";
import type { Answer } from "../api/use-answer.js";
import type { Tone } from "../shell/toast.js";

interface CardProps {
  title?: ComponentChildren;
  tools?: ComponentChildren;
  /** The content reaches the card's edges. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Card({ title, tools, flush, children }: CardProps) {
  return (
    <section class="card">
      {title && (
        <header class="row">
          <h2>{title}</h2>
          {tools && <div class="row push">{tools}</div>}
        </header>
      )}
      <div class={flush ? "stack flush" : "stack"}>{children}</div>
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}

/** Shown while an answer is loading, or if it failed. */
export function Awaited({ answer, what }: { answer: Answer<unknown>; what: string }) {
  if (answer.error === undefined) return <p class="empty">Loading {what}…</p>;
  return (
    <div role="alert">
      <Empty title={`Cannot show ${what}`}>{answer.error}</Empty>
    </div>
  );
}

type Entry = [name: string, value: ComponentChildren];

/** Named values, as a list or as a row of large figures. Those that are absent or false are left out. */
export function Facts({ entries, large }: { entries: Entry[]; large?: boolean }) {
  const shown = entries.filter(([, value]) => value || value === 0);
  return (
    <dl class={large ? "figures" : "facts"}>
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
