import { formatDuration } from "../shared/domain/durations.js";
import { UnfitNode } from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";

/** Work must fit with this much to spare, since the next record may cost more than any before it. */
const SAFETY = 1.25;
/** The most of a time limit that is set aside for handing work back. */
const WIND_DOWN_SHARE = 0.05;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface LifetimeOptions {
  /** The worker ends within this time, and takes no work that it would not finish. */
  timeLimitMs?: number | undefined;
  /** The worker ends once it has run nothing for this long. */
  exitWhenIdleMs?: number | undefined;
}

/** How long a worker stays, as a batch job must know: until it is told to stop, its time is up, or it is idle. */
export class Lifetime {
  /** Aborts when the lifetime ends, for any reason. */
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();
  private readonly endMs: number;
  private readonly idleMs: number;
  private busy = 0;
  private idleSinceMs = performance.now();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    { timeLimitMs = Infinity, exitWhenIdleMs = Infinity }: LifetimeOptions,
    windDownMs: number,
    stop: AbortSignal,
  ) {
    this.signal = this.controller.signal;
    this.endMs = performance.now() + timeLimitMs - Math.min(windDownMs, WIND_DOWN_SHARE * timeLimitMs);
    this.idleMs = exitWhenIdleMs;
    stop.addEventListener("abort", () => this.end(), { once: true });
    if (stop.aborted) this.end();
    else this.watch();
  }

  get isLimited(): boolean {
    return this.endMs < Infinity;
  }

  /** Throws unless work that has taken up to `wallS` before would end in time. */
  requireTimeFor(wallS: number): void {
    const leftS = Math.max(0, this.endMs - performance.now()) / 1000;
    if (SAFETY * wallS <= leftS) return;
    throw new UnfitNode(
      `One point takes up to ${formatDuration(wallS)}, and the node has only ${formatDuration(leftS)} left.`,
    );
  }

  async whileBusy<T>(work: () => Promise<T>): Promise<T> {
    this.busy++;
    try {
      return await work();
    } finally {
      this.busy--;
      this.idleSinceMs = performance.now();
    }
  }

  end(): void {
    clearTimeout(this.timer);
    this.controller.abort();
  }

  private watch(): void {
    const nowMs = performance.now();
    const dueMs = Math.min(this.endMs, (this.busy > 0 ? nowMs : this.idleSinceMs) + this.idleMs);
    if (dueMs > nowMs) {
      this.timer = setTimeout(() => this.watch(), Math.min(dueMs - nowMs, LONGEST_TIMER_MS));
      return;
    }
    log.info(`this worker ends: ${dueMs === this.endMs ? "its time is up" : "it has had no work"}`);
    this.end();
  }
}
