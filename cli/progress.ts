import { SingleBar } from "cli-progress";
import { formatDuration } from "../shared/domain/durations.js";

const PLAIN_LINE_EVERY_MS = 10_000;

export interface ProgressBar {
  /** `text` stands beside the bar; by default it is "done/total". */
  update(done: number, total: number, text?: string): void;
  stop(): void;
}

/** A bar with the time left on standard error; off a terminal, a plain line now and then. */
export function progressBar(label: string): ProgressBar {
  const bar = process.stderr.isTTY
    ? new SingleBar({
        format: "{bar} {line}",
        barsize: 24,
        barCompleteChar: "█",
        barIncompleteChar: "░",
        linewrap: true,
      })
    : undefined;
  let first: { at: number; done: number } | undefined;
  let printed = { at: -Infinity, text: "" };
  return {
    update(done, total, text = `${done}/${total}`) {
      const at = performance.now();
      if (!first || done < first.done) first = { at, done };
      const secondsEach = (at - first.at) / 1000 / (done - first.done);
      const left =
        done > first.done && done < total ? `, ${formatDuration(secondsEach * (total - done))} left` : "";
      const line = `${label}: ${text}${left}`;
      if (bar) {
        const fitted = { line: line.slice(0, (process.stderr.columns || 80) - 26) };
        if (!bar.isActive) bar.start(total, done, fitted);
        bar.setTotal(total);
        bar.update(done, fitted);
      } else if (text !== printed.text && (at - printed.at >= PLAIN_LINE_EVERY_MS || done === total)) {
        printed = { at, text };
        console.error(line);
      }
    },
    stop: () => bar?.stop(),
  };
}
