import type { ComponentChildren } from "preact";

const circle = (r: number) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Each state has a shape as well as a colour. Paths fill a box from −5 to 5; `stroke` is the width of an outline. */
export const MARKS = {
  waiting: { path: circle(3), colour: "waiting", stroke: 1.2 },
  queued: { path: "M0-4.6 4.6 0 0 4.6-4.6 0z", colour: "queued", stroke: 1.5 },
  running: { path: "M-4-5.2 5.4 0-4 5.2z", colour: "running", stroke: 0 },
  done: { path: circle(4.6), colour: "done", stroke: 0 },
  failed: { path: "M-4-4 4 4M4-4-4 4", colour: "failed", stroke: 2.4 },
  paused: { path: "M-4-4.5h3v9h-3zM1-4.5h3v9h-3z", colour: "waiting", stroke: 0 },
  stopped: { path: "M-4-4h8v8h-8z", colour: "waiting", stroke: 0 },
};
export type Mark = keyof typeof MARKS;

/** A mark and its word, which is the mark's name unless given. */
export function State({
  mark,
  pill,
  children,
}: {
  mark: Mark;
  pill?: boolean;
  children?: ComponentChildren;
}) {
  const { path, colour, stroke } = MARKS[mark];
  return (
    <span class={pill ? "state pill" : "state"}>
      <svg
        width="12"
        height="12"
        viewBox="-6 -6 12 12"
        aria-hidden="true"
        style={{ color: `var(--${colour})` }}
      >
        <path d={path} fill={stroke ? "none" : "currentColor"} stroke="currentColor" stroke-width={stroke} />
      </svg>
      <span>{children ?? mark}</span>
    </span>
  );
}
