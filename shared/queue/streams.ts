import type { Redis } from "ioredis";
import { InputError, messageOf, Unreachable } from "../runtime/errors.js";
import type { Settings } from "../runtime/settings.js";
import { Notifier } from "./notifier.js";

/** A hint that a record is claimed for a worker. MongoDB decides whether it still holds. */
export interface Hint {
  rec_id: string;
  token: string;
}

export interface Entry extends Hint {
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
  private readonly connections: Promise<Redis>[] = [];
  private shared: Promise<Redis> | undefined;
  private lastError: unknown;

  constructor(
    private readonly url: string,
    private readonly settings: Settings,
  ) {
    if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
      throw new InputError("STARGRID_REDIS_URL is not a Redis URL (redis://:password@host:6379).");
    }
    this.notifier = new Notifier(
      `${settings.project}.notifier`,
      () => this.connect(),
      (channel, topic) => this.call((redis) => redis.publish(channel, topic)),
    );
  }

  name(queue: string): string {
    return `${this.settings.project}.${queue}_in`;
  }

  length(queue: string): Promise<number> {
    return this.call((redis) => redis.xlen(this.name(queue)));
  }

  async add(queue: string, token: string, ids: string[]): Promise<void> {
    await this.call((redis) => redis.call("EVAL", [ADD_ALL, 1, this.name(queue), token, ...ids]));
  }

  /** Entries that no worker has read. It does not block: a worker with nothing to do waits on the notifier. */
  async read(queue: string, count: number): Promise<Entry[]> {
    const reply = await this.inGroup(queue, (redis, key) =>
      redis.xreadgroup("GROUP", GROUP, CONSUMER, "COUNT", count, "STREAMS", key, ">"),
    );
    return toEntries((reply as [string, RawEntry[]][] | null)?.[0]?.[1] ?? []);
  }

  /** Acknowledging alone would leave the entry in the stream's length. */
  async remove(queue: string, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const key = this.name(queue);
    // Not in a transaction, which a Redis that is out of memory refuses.
    await this.call((redis) =>
      Promise.all([redis.call("XDEL", [key, ...ids]), redis.call("XACK", [key, GROUP, ...ids])]),
    );
  }

  async *scan(queue: string): AsyncGenerator<Entry[]> {
    for (let from = "-"; ; ) {
      const page = toEntries(
        await this.call((redis) => redis.xrange(this.name(queue), from, "+", "COUNT", PAGE)),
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
    for (const redis of await Promise.all(this.connections)) redis.disconnect();
  }

  /** A Redis that was emptied has lost its groups. A new one starts at 0, so that it misses nothing. */
  private inGroup<T>(queue: string, command: (redis: Redis, key: string) => Promise<T>): Promise<T> {
    const key = this.name(queue);
    return this.call(async (redis) => {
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

  private async call<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    this.shared ??= this.connect();
    const redis = await this.shared;
    try {
      return await command(redis);
    } catch (error) {
      const why = redis.status === "ready" ? error : (this.lastError ?? error);
      throw new Unreachable(`Redis (STARGRID_REDIS_URL): ${messageOf(why)}`);
    }
  }

  private connect(): Promise<Redis> {
    const connection = import("ioredis").then(({ Redis }) =>
      new Redis(this.url, {
        protocol: 2,
        commandTimeout: this.settings.deadlineMs,
        socketTimeout: this.settings.deadlineMs,
        connectTimeout: this.settings.deadlineMs,
        disconnectTimeout: 0,
        maxRetriesPerRequest: 1,
        retryStrategy: (tries) => Math.min(tries * 100, 1000),
      }).on("error", (error) => {
        this.lastError = error;
      }),
    );
    this.connections.push(connection);
    return connection;
  }
}

function toEntries(raw: RawEntry[]): Entry[] {
  return raw.map(([id, fields]) => ({ id, rec_id: fields?.[1] ?? "", token: fields?.[3] ?? "" }));
}
