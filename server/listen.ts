import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { Uploads } from "../grids/submit/uploads.js";
import type { Store } from "../shared/db/store.js";
import { errorCode, InputError, messageOf } from "../shared/runtime/errors.js";
import { storeBroker } from "../workers/store-broker.js";
import { createApp } from "./app.js";
import { ExportJobs } from "./export-jobs.js";
import { Recent } from "./recent.js";
import { removeStale } from "./remove-stale.js";
import type { Tokens } from "./tokens.js";

export interface ServerOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  tokens: Tokens;
  tls?: { cert: Buffer; key: Buffer } | undefined;
}

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

const HOUR_MS = 3_600_000;
/** For requests under way when the server stops. */
const GRACE_MS = 2000;
const SILENCE_MS = 600_000;

export async function startServer(
  store: Store,
  { host, port, tokens, tls }: ServerOptions,
): Promise<RunningServer> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const uploads = new Uploads(store);
  const exports = new ExportJobs(store.settings);
  const services = {
    exports,
    store,
    broker: storeBroker(store),
    uploads,
    recent: new Recent(),
    stopping: stopping.signal,
  };
  const app = createApp(services, tokens);
  // A large upload may take any time, as long as it moves. Idle connections outlast those of clients and proxies.
  const timeouts = { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: 75_000 };
  const server = tls ? createSecureServer({ ...timeouts, ...tls }, app) : createServer(timeouts, app);
  server.setTimeout(SILENCE_MS);
  await once(server.listen(port, host), "listening").catch((error) => {
    const why =
      errorCode(error) === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(error);
    throw new InputError(`Cannot listen on port ${port} of ${host}: ${why}.`, { cause: error });
  });
  const tidy = () => Promise.all([uploads.folder, exports.folder].map(removeStale));
  const timer = setInterval(tidy, HOUR_MS);
  await tidy();
  const name = ["0.0.0.0", "::"].includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
  return {
    url: `${tls ? "https" : "http"}://${name}:${(server.address() as AddressInfo).port}`,
    async close() {
      clearInterval(timer);
      stopping.abort();
      const closed = once(server.close(), "close");
      const idle = setInterval(() => server.closeIdleConnections(), 20);
      const impatient = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
      clearInterval(idle);
      clearTimeout(impatient);
      await exports.close();
    },
  };
}
