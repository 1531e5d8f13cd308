import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { RunContext } from "../../engine.js";

/** A program may be silent for this many of its own longest pauses, where that is more than `silenceMs`. */
const PAUSES_ALLOWED = 5;
const POLL_MS = { least: 500, most: 5000 };

/** Is given each new piece of a growing file and the folder of the run, and ends the run by returning true. */
export interface Follower {
  file: string;
  shouldEnd(piece: string, folder: string): Promise<boolean>;
}

export type Alarm = "hung" | "time_limit" | "follower";

/** Watches the files of one run, and says when the run must end. */
export class Watchdog {
  private readonly startMs = performance.now();
  private progressMs = this.startMs;
  private longestPauseMs = 0;
  private state = "";
  private followed = 0;

  constructor(
    private readonly folder: string,
    private readonly progressFiles: string[],
    private readonly limits: Pick<RunContext, "silenceMs" | "timeLimitMs">,
    private readonly follower?: Follower,
  ) {}

  /** Long runs are looked at seldom. */
  nextLookMs(): number {
    const elapsedMs = performance.now() - this.startMs;
    const usual = Math.min(Math.max(elapsedMs / 20, POLL_MS.least), POLL_MS.most);
    const leftMs = (this.limits.timeLimitMs ?? Infinity) - elapsedMs;
    return Math.max(1, Math.min(usual, this.limits.silenceMs / 4, leftMs));
  }

  async look(): Promise<Alarm | undefined> {
    // The time is taken first: a pause of our own must not count as the program's silence.
    const nowMs = performance.now();
    const stats = await Promise.all(this.progressFiles.map((name) => this.stat(name)));
    const state = stats.map((file) => `${file?.size}:${file?.mtimeMs}`).join();
    if (state !== this.state) {
      this.state = state;
      this.longestPauseMs = Math.max(this.longestPauseMs, nowMs - this.progressMs);
      this.progressMs = nowMs;
      if (await this.followerEndsRun()) return "follower";
    }
    if (nowMs - this.startMs >= (this.limits.timeLimitMs ?? Infinity)) return "time_limit";
    const allowedMs = Math.max(this.limits.silenceMs, PAUSES_ALLOWED * this.longestPauseMs);
    return nowMs - this.progressMs > allowedMs ? "hung" : undefined;
  }

  private stat(name: string) {
    return stat(join(this.folder, name)).catch(() => undefined);
  }

  private async followerEndsRun(): Promise<boolean> {
    if (!this.follower) return false;
    const start = this.followed;
    const size = (await this.stat(this.follower.file))?.size ?? 0;
    if (size <= start) return false;
    this.followed = size;
    const path = join(this.folder, this.follower.file);
    return this.follower.shouldEnd(await text(createReadStream(path, { start, end: size - 1 })), this.folder);
  }
}
