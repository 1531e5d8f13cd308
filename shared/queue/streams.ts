import type { Redis } from "ioredis";
import { messageOf } from "../runtime/errors.js";
import type { Settings } from "../runtime/settings.js";
import { Notifier } from "./notifier.js";
import { RedisConnections } from "./redis.js";

/** Names a claim by its record and token. The token in MongoDB decides whether the claim is still valid. */
export interface ClaimRef {
  rec_id: string;
  token: string;
}

export interface Entry extends ClaimRef {
  id: string;
}

type RawEntry = [id: string, fields: string[] | null];
type Pending = [id: string, consumer: string, idleMs: number];

const GROUP = "workers";
/** Redis keeps each consumer's name for ever, and ownership lies in MongoDB, so all workers read as one. */
const CONSUMER = "worker";
const PAGE = 10_000;

const ADD_ALL = `for i = 2, #ARGV do redis.call("XADD", KEYS[1], "*", "rec_id", ARGV[i], "token", ARGV[1]) end`;

/** The queues' streams, and the notifier that wakes those who wait on them. Redis is connected on first use. */
export class Streams {
  readonly notifier: Notifier;
  private readonly redis: RedisConnections;
  private readFault: string | undefined;

  constructor(
    url: string,
    private readonly settings: Settings,
  ) {
    this.redis = new RedisConnections(url, settings.deadlineMs);
    this.notifier = new Notifier(
      `${settings.project}.notifier`,
      () => this.redis.connect(),
      (channel, topic) => this.redis.call((redis) => redis.publish(channel, topic)),
    );
  }

  /** Which Redis this process uses, and why its last read failed. It asks Redis nothing. */
  get report() {
    return { ...this.redis.identity, fault: this.readFault };
  }

  /** Throws unless Redis has streams and room to write. */
  async check(): Promise<void> {
    const key = `${this.settings.project}.check`;
    await this.redis.call((redis) => Promise.all([redis.xadd(key, "*", "rec_id", ""), redis.del(key)]));
  }

  name(queue: string): string {
    return `${this.settings.project}.${queue}_in`;
  }

  length(queue: string): Promise<number> {
    return this.redis.call((redis) => redis.xlen(this.name(queue)));
  }

  async add(queue: string, token: string, ids: string[]): Promise<void> {
    await this.redis.call((redis) => redis.call("EVAL", [ADD_ALL, 1, this.name(queue), token, ...ids]));
  }

  /** Entries that no worker has read. It does not block: a worker with nothing to do waits on the notifier. */
  async read(queue: string, count: number): Promise<Entry[]> {
    try {
      const reply = await this.inGroup(queue, (redis, key) =>
        redis.xreadgroup("GROUP", GROUP, CONSUMER, "COUNT", count, "STREAMS", key, ">"),
      );
      this.readFault = undefined;
      return toEntries((reply as [string, RawEntry[]][] | null)?.[0]?.[1] ?? []);
    } catch (error) {
      this.readFault = messageOf(error);
      throw error;
    }
  }

  /** Acknowledging alone would leave the entry in the stream's length. */
  async remove(queue: string, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const key = this.name(queue);
    // Not in a transaction, which a Redis that is out of memory refuses.
    await this.redis.call((redis) =>
      Promise.all([redis.call("XDEL", [key, ...ids]), redis.call("XACK", [key, GROUP, ...ids])]),
    );
  }

  async *scan(queue: string): AsyncGenerator<Entry[]> {
    for (let from = "-"; ; ) {
      const page = toEntries(
        await this.redis.call((redis) => redis.xrange(this.name(queue), from, "+", "COUNT", PAGE)),
      );
      yield page;
      const last = page[PAGE - 1];
      if (!last) return;
      // Redis before 6.2 has no exclusive ranges.
      from = last.id.replace(/\d+$/, (sequence) => String(Number(sequence) + 1));
    }
  }

  /** Removes the entries that a worker read at least this long ago and never dealt with. */
  async removeLeft(queue: string, idleMs: number): Promise<void> {
    const pending = await this.inGroup(queue, (redis, key) => redis.xpending(key, GROUP, "-", "+", PAGE));
    await this.remove(
      queue,
      (pending as Pending[]).filter(([, , idle]) => idle >= idleMs).map(([id]) => id),
    );
  }

  async close(): Promise<void> {
    await this.notifier.close();
    await this.redis.close();
  }

  /** A Redis that was emptied has lost its groups. A new one starts at 0, so that it misses nothing. */
  private inGroup<T>(queue: string, command: (redis: Redis, key: string) => Promise<T>): Promise<T> {
    const key = this.name(queue);
    return this.redis.call(async (redis) => {
      try {
        return await command(redis, key);
      } catch (error) {
        if (!messageOf(error).startsWith("NOGROUP")) throw error;
        await redis.xgroup("CREATE", key, GROUP, "0", "MKSTREAM").catch((refusal) => {
          if (!messageOf(refusal).startsWith("BUSYGROUP")) throw refusal;
        });
        return command(redis, key);
      }
    });
  }
}

/** An entry that we did not write gets an empty token, which matches no record. */
function toEntries(raw: RawEntry[]): Entry[] {
  return raw.map(([id, fields]) => ({ id, rec_id: fields?.[1] ?? "", token: fields?.[3] ?? "" }));
}
