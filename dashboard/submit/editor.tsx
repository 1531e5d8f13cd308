import { useRef } from "preact/hooks";

interface Props {
  text: string;
  /** The numbers of the lines that have mistakes. */
  marked: number[];
  /** Without it the text is read-only. */
  onText?(text: string): void;
}

export function Editor({ text, marked, onText }: Props) {
  const gutter = useRef<HTMLPreElement>(null);
  const lines = text.split("\n").length;
  const numbers = (from: number, to: number) =>
    Array.from({ length: to - from + 1 }, (_, i) => `${from + i}\n`).join("");
  const marks = [...new Set(marked)].filter((line) => line <= lines).sort((a, b) => a - b);
  return (
    <div class="editor">
      <pre ref={gutter} class="gutter" aria-hidden="true">
        {marks.map((line, i) => [
          numbers((marks[i - 1] ?? 0) + 1, line - 1),
          <mark key={line}>{line}</mark>,
          "\n",
        ])}
        {numbers((marks.at(-1) ?? 0) + 1, lines)}
      </pre>
      <textarea
        aria-label="Grid file"
        spellcheck={false}
        autocapitalize="off"
        wrap="off"
        readOnly={!onText}
        value={text}
        onInput={(event) => onText?.(event.currentTarget.value)}
        onScroll={(event) => gutter.current?.scrollTo(0, event.currentTarget.scrollTop)}
      />
    </div>
  );
}
