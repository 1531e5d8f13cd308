import { startServer } from "../../server/listen.js";
import { ApiClient } from "../../shared/api/client.js";
import { runRemoteWorker } from "../../workers/http-broker.js";
import type { WorkerOptions } from "../../workers/worker.js";
import { afterTest, type Project } from "./project.js";
import { tempFolder } from "./servers.js";
import { until } from "./until.js";

export const TOKENS = { control: "c".repeat(32), read: "r".repeat(32), worker: "w".repeat(32) };

/** The environment of a machine that has a token and nothing else: no database, no TLUSTY and an empty home. */
export function remoteEnv(token: string): NodeJS.ProcessEnv {
  const unset = { TLUSTY: "", STARGRID_MONGO_URL: "", STARGRID_REDIS_URL: "", STARGRID_PROJECT: "" };
  return { ...unset, STARGRID_HOME: tempFolder("remote"), STARGRID_TOKEN: token };
}

/** A project's server, in this process. */
export async function newServer(project: Project, port = 0) {
  const server = await startServer(project.store, { host: "127.0.0.1", port, tokens: TOKENS });
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= server.close());
  afterTest(close);
  const { settings } = project.store;
  const client = (token: string) => new ApiClient(server.url, token, settings.deadlineMs);

  /** With the control token, unless another is given. `json` is sent as the body. */
  function request(method: string, path: string, { token = TOKENS.control, json, ...init } = {}) {
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json && { "content-type": "application/json" }),
      ...init.headers,
    };
    return fetch(server.url + path, { body: JSON.stringify(json), ...init, method, headers });
  }

  return {
    url: server.url,
    close,
    client,
    request,
    get: (path: string) => client(TOKENS.control).call("GET", path),
    post: (path: string, json?: unknown) => client(TOKENS.control).call("POST", path, { json }),
    /** The built command, on a machine that has only the URL and a token. */
    cli: (args: string[], env: NodeJS.ProcessEnv = {}) =>
      project.cli([...args, "--server", server.url], { ...remoteEnv(TOKENS.control), ...env }),
    startWorker: (options: Partial<WorkerOptions> = {}) =>
      project.inProcess((signal) =>
        runRemoteWorker(
          client(TOKENS.worker),
          { ...settings, home: tempFolder("remote") },
          { slots: 2, ...options },
          signal,
        ),
      ),
  };
}

/** `stargrid serve` as a process of its own, which a test may kill or freeze, and start again on the same port. */
export async function serverProcess(project: Project, port = 0) {
  const child = project.cli(["serve", "--port", String(port)], {
    STARGRID_TOKEN: TOKENS.control,
    STARGRID_READ_TOKEN: TOKENS.read,
    STARGRID_WORKER_TOKEN: TOKENS.worker,
  });
  const link = await dashboardLink(child);
  return { child, url: link.origin, port: Number(link.port) };
}

export async function dashboardLink(child: { stdout: NodeJS.ReadableStream }): Promise<URL> {
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  return new URL(await until(() => /(http\S+)\n/.exec(output)?.[1]));
}
