import type { Redis } from "ioredis";
import type { StageName } from "../domain/stages.js";

/** `ready`: a stage's sniffer may have something to move. `queued`: its stream has entries. */
export type Topic = `${"ready" | "queued"}:${StageName}` | "progress" | "patrol";

/**
 * Wakes sniffers and workers as soon as there is something for them, through Redis Pub/Sub. A ring may be lost,
 * so every wait has a time limit too.
 */
export class Notifier {
  private readonly rings = new Map<string, number>();
  private readonly waiters = new Set<() => void>();
  private readonly outgoing = new Set<Topic>();
  private sending: Promise<void> | undefined;
  private listening = false;

  constructor(
    private readonly channel: string,
    private readonly connect: () => Promise<Redis>,
    private readonly publish: (channel: string, message: string) => Promise<unknown>,
  ) {}

  notify(...topics: Topic[]): void {
    for (const topic of topics) this.outgoing.add(topic);
    if (this.outgoing.size > 0) this.sending ??= this.send();
  }

  /** Call this before looking for work. The function that it returns waits for a ring made since then. */
  listen(topics: Topic[]): (timeoutMs: number, signal: AbortSignal) => Promise<void> {
    this.subscribe();
    const count = () =>
      [...topics, "connected"].reduce((sum, topic) => sum + (this.rings.get(topic) ?? 0), 0);
    const before = count();
    return (timeoutMs, signal) =>
      new Promise((resolve) => {
        const end = () => {
          clearTimeout(timer);
          signal.removeEventListener("abort", end);
          this.waiters.delete(check);
          resolve();
        };
        const check = () => {
          if (count() !== before || signal.aborted) end();
        };
        const timer = setTimeout(end, timeoutMs);
        signal.addEventListener("abort", end);
        this.waiters.add(check);
        check();
      });
  }

  /** Gives the last rings a moment to leave. */
  async close(): Promise<void> {
    await Promise.race([this.sending, new Promise((resolve) => setTimeout(resolve, 500).unref())]);
    this.outgoing.clear();
  }

  private async send(): Promise<void> {
    while (this.outgoing.size > 0) {
      const message = [...this.outgoing].join(" ");
      this.outgoing.clear();
      await this.publish(this.channel, message).catch(() => {});
    }
    this.sending = undefined;
  }

  private subscribe(): void {
    if (this.listening) return;
    this.listening = true;
    void this.connect().then((redis) => {
      redis.on("message", (_channel, message) => this.hear(message));
      // Rings made while we were not subscribed are lost, so everyone looks again.
      redis.on("ready", () =>
        redis.subscribe(this.channel).then(
          () => this.hear("connected"),
          () => {},
        ),
      );
    });
  }

  private hear(message: string): void {
    for (const topic of message.split(" ")) this.rings.set(topic, (this.rings.get(topic) ?? 0) + 1);
    for (const check of [...this.waiters]) check();
  }
}
