import type { Redis } from "ioredis";

/** `ready`: a queue's sniffer may have something to move. `queued`: its stream has entries. */
export type Topic = `${"ready" | "queued"}:${string}` | "progress" | "patrol";

/**
 * Wakes sniffers and workers as soon as there is something for them, through Redis Pub/Sub. A message may be lost,
 * so every wait has a time limit too.
 */
export class Notifier {
  private readonly heard = new Map<string, number>();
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

  /** Call this before looking for work. The function that it returns waits for a message sent since then. */
  listen(topics: Topic[]): (timeoutMs: number, signal: AbortSignal) => Promise<void> {
    this.subscribe();
    const count = () =>
      [...topics, "connected"].reduce((sum, topic) => sum + (this.heard.get(topic) ?? 0), 0);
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

  /** Gives the last messages a moment to be sent. */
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
      // Messages sent while we were not subscribed are lost, so every waiter looks for work again.
      redis.on("ready", () =>
        redis.subscribe(this.channel).then(
          () => this.hear("connected"),
          () => {},
        ),
      );
    });
  }

  private hear(message: string): void {
    for (const topic of message.split(" ")) this.heard.set(topic, (this.heard.get(topic) ?? 0) + 1);
    for (const check of [...this.waiters]) check();
  }
}
