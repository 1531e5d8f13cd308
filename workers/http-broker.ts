import { type ApiClient, RefusedToken, type Sending } from "../shared/api/client.js";
import { allows, type Session } from "../shared/api/schemas.js";
import type { WorkerAnswer, WorkerBody, WorkerCall } from "../shared/api/worker-calls.js";
import { keyOf, sha256 } from "../shared/domain/digest.js";
import type { FileRef } from "../shared/domain/records.js";
import { verified } from "../shared/files/file-store.js";
import { Unreachable } from "../shared/runtime/errors.js";
import { periods } from "../shared/runtime/periods.js";
import type { Settings } from "../shared/runtime/settings.js";
import type { Assignment, Broker } from "./broker.js";
import { runWorker, type WorkerOptions } from "./worker.js";

/** The broker of a worker that has only a URL and a token. The server keeps all of the worker's state in the database. */
export function httpBroker(client: ApiClient, onRefused: (error: RefusedToken) => void = () => {}): Broker {
  const interrupted = new Set<string>();
  const noteRefusal = (error: unknown): never => {
    if (error instanceof RefusedToken) onRefused(error);
    throw error;
  };
  const call = <Name extends WorkerCall>(name: Name, json: WorkerBody<Name>, sending: Sending = {}) =>
    client.call<WorkerAnswer<Name>>("POST", `/api/worker/${name}`, { json, ...sending }).catch(noteRefusal);
  return {
    id: keyOf(client.url),
    heartbeat: async (report, claims) => (await call("heartbeat", { report, claims })).lost,
    async leave(node, died) {
      await call("leave", { node, died, unanswered: interrupted.has(node) });
    },
    async take(node, stages, count, signal) {
      const waitMs = periods(node.lease_ms).pollMs;
      try {
        const { assignments } = await call(
          "take",
          { node, stages, count, wait_ms: waitMs },
          { waitMs, signal },
        );
        return assignments.map(withDates);
      } catch (error) {
        interrupted.add(node._id);
        if (signal.aborted) return [];
        throw error;
      }
    },
    async takeLate(node, stage, rec_id) {
      const { assignment } = await call("take-late", { node, stage, rec_id });
      return assignment && withDates(assignment);
    },
    recipe: (claim, id) => call("recipe", { claim, id }),
    usualWallS: async (claim) => (await call("usual-wall", { claim })).wall_s,
    async *download(claim, file) {
      try {
        yield* verified(file, client.stream("GET", "/api/worker/files", { query: { ...claim, ...file } }));
      } catch (error) {
        noteRefusal(error);
      }
    },
    async upload(claim, name, content) {
      const sending = { query: { ...claim, name }, content };
      const file = await client.call<FileRef>("POST", "/api/worker/files", sending).catch(noteRefusal);
      if (file.sha256 !== sha256(content))
        throw new Unreachable(`${client.url}: ${name} was damaged on its way`);
      return file;
    },
    save: async (claim, progress) => (await call("save", { claim, progress })).held,
    commit: async (claim, outcome) => (await call("commit", { claim, outcome })).held,
    async release(claim, how) {
      await call("release", { claim, how });
    },
    nearest: async (claim, family, coords, count) =>
      (await call("nearest", { claim, family, coords, count })).models,
    addPoints: async (claim, grid, revision, points) =>
      (await call("add-points", { claim, grid, revision, points })).wanted,
  };
}

/** JSON has no dates, so a record's date fields are recognised by their names. */
function withDates(assignment: unknown): Assignment {
  return JSON.parse(JSON.stringify(assignment), (key, value) =>
    typeof value === "string" && /^(at|\w+_at|_ch\d+_after)$/.test(key) ? new Date(value) : value,
  );
}

/** Works until `signal` aborts. It waits for a server that is down, and throws if the token is ever refused. */
export async function runRemoteWorker(
  client: ApiClient,
  settings: Settings,
  options: WorkerOptions,
  signal: AbortSignal,
): Promise<void> {
  const session = await client.call<Session>("GET", "/api/session", { signal }).catch((error) => {
    if (!signal.aborted && !(error instanceof Unreachable)) throw error;
  });
  if (session && !allows(session.role, "worker")) {
    throw new RefusedToken(
      `This is the ${session.role} token. On the server, "stargrid token worker" prints a worker's.`,
    );
  }
  const refused = new AbortController();
  const broker = httpBroker(client, (error) => refused.abort(error));
  await runWorker(broker, settings, options, AbortSignal.any([signal, refused.signal])).finally(() =>
    client.close(),
  );
  refused.signal.throwIfAborted();
}
