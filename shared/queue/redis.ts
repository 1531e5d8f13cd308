import { hostname } from "node:os";
import type { Redis } from "ioredis";
import { InputError, messageOf, OperationalError, Unreachable } from "../runtime/errors.js";
import { MINIMUM_REDIS } from "../runtime/server-versions.js";

/** Throws unless the client can read the URL. No message quotes it, because it may have a password. */
export function checkRedisUrl(url: string): void {
  try {
    const { protocol, username, password } = new URL(url);
    if (/^rediss?:$/.test(protocol) && url.startsWith(`${protocol}//`))
      return void decodeURIComponent(username + password);
  } catch {
    // The advice below covers both a URL that cannot be parsed and a bare "%".
  }
  throw new InputError(
    "STARGRID_REDIS_URL is not a Redis URL (redis://:password@host:6379). In a password, write each of % / ? # @ as a %-code, such as %25 for %.",
  );
}

/** The connections to one Redis server. Each is opened on first use. */
export class RedisConnections {
  private readonly connections: Promise<Redis>[] = [];
  private shared: Promise<Redis> | undefined;
  private lastError: unknown;
  private serverId: string | undefined;

  constructor(
    private readonly url: string,
    private readonly deadlineMs: number,
  ) {}

  /** Which server this process uses. `id` is known once it has answered. */
  get identity() {
    return { host: hostname(), address: new URL(this.url).host, id: this.serverId };
  }

  /** Runs a command on the shared connection. */
  async call<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    this.shared ??= this.connect().then((redis) => redis.on("ready", () => void this.identify(redis)));
    const redis = await this.shared;
    try {
      return await command(redis);
    } catch (error) {
      const why = messageOf(redis.status === "ready" ? error : (this.lastError ?? error));
      if (/unknown command .?x/i.test(why))
        throw new OperationalError(
          `The Redis of STARGRID_REDIS_URL has no streams. stargrid needs Redis ${MINIMUM_REDIS} or later.`,
        );
      const cause = /\bOOM\b/.test(why) ? "it is out of memory. Raise its maxmemory, or free some." : why;
      throw new Unreachable(`Redis (STARGRID_REDIS_URL): ${cause}`, { cause: error });
    }
  }

  connect(): Promise<Redis> {
    const connection = import("ioredis").then(({ Redis }) =>
      new Redis(this.url, {
        protocol: 2,
        commandTimeout: this.deadlineMs,
        socketTimeout: this.deadlineMs,
        connectTimeout: this.deadlineMs,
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

  async close(): Promise<void> {
    for (const redis of await Promise.all(this.connections)) redis.disconnect();
  }

  /** The id serves only to explain a stall, so a server that refuses INFO is no fault. */
  private async identify(redis: Redis): Promise<void> {
    this.serverId = /^run_id:(\w+)/m.exec(await redis.info("server").catch(() => ""))?.[1];
  }
}
