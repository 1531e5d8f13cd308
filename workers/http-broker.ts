import { keyOf, sha256 } from "../shared/digest.js";
import { Unreachable } from "../shared/errors.js";
import { periods } from "../shared/periods.js";
import { persist } from "../shared/persist.js";
import type { FileRef } from "../shared/records.js";
import type { Settings } from "../shared/settings.js";
import { verified } from "../shared/store/file-store.js";
import { allows, type Session } from "../shared/wire.js";
import { type ApiClient, RefusedToken, type Sending } from "../shared/wire-client.js";
import type { WorkerAnswer, WorkerBody, WorkerCall } from "../shared/wire-worker.js";
import type { Assignment, Broker } from "./broker.js";
import { runWorker, type WorkerOptions } from "./worker.js";

/** After a take that had no answer, this many heartbeats ask the server to free what the node never heard of. */
const DOUBTING_BEATS = 6;

/** The broker of a worker that has only a URL and a token. The server keeps nothing of it but in the database. */
export function httpBroker(client: ApiClient, onRefused: (error: RefusedToken) => void = () => {}): Broker {
  const doubts = new Map<string, number>();
  const noteRefusal = (error: unknown): never => {
    if (error instanceof RefusedToken) onRefused(error);
    throw error;
  };
  const call = <Name extends WorkerCall>(name: Name, json: WorkerBody<Name>, sending: Sending = {}) =>
    client.call<WorkerAnswer<Name>>("POST", `/api/worker/${name}`, { json, ...sending }).catch(noteRefusal);
  const doubting = (node: string) => (error: unknown) => {
    doubts.set(node, DOUBTING_BEATS);
    throw error;
  };
  return {
    id: keyOf(client.url),
    async heartbeat(report, claims) {
      const unanswered = Boolean(doubts.get(report._id));
      const { lost } = await call("heartbeat", { report, claims, unanswered });
      if (unanswered) doubts.set(report._id, (doubts.get(report._id) ?? 1) - 1);
      return lost;
    },
    async leave(node) {
      await call("leave", { node, unanswered: Boolean(doubts.get(node)) });
    },
    async take(node, stages, count, signal) {
      const waitMs = periods(node.lease_ms).pollMs;
      try {
        const taking = call("take", { node, stages, count, wait_ms: waitMs }, { waitMs, signal });
        return (await taking.catch(doubting(node._id))).assignments.map(withDates);
      } catch (error) {
        if (signal.aborted) return [];
        throw error;
      }
    },
    async takeLate(node, stage, rec_id) {
      const { assignment } = await call("take-late", { node, stage, rec_id }).catch(doubting(node._id));
      return assignment && withDates(assignment);
    },
    recipe: (id) => call("recipe", { id }),
    async *download(file) {
      try {
        yield* verified(file, client.stream("GET", "/api/worker/files", { query: file }));
      } catch (error) {
        noteRefusal(error);
      }
    },
    async upload(name, content) {
      const sending = { query: { name }, content };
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
    nearest: async (family, coords, count) => (await call("nearest", { family, coords, count })).models,
    addPoints: async (grid, revision, points) =>
      (await call("add-points", { grid, revision, points })).wanted,
  };
}

/** JSON has no dates, and a record's are named for what they are. */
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
  const greet = () => client.call<Session>("GET", "/api/session", { signal });
  const session = await persist(greet, signal, periods(settings.leaseMs).beatMs).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!session) return;
  if (!allows(session.role, "worker")) {
    throw new RefusedToken(
      `This is the ${session.role} token. On the server, "stargrid token worker" prints a worker's.`,
    );
  }
  const refused = new AbortController();
  const broker = httpBroker(client, (error) => refused.abort(error));
  await runWorker(broker, settings, options, AbortSignal.any([signal, refused.signal]));
  refused.signal.throwIfAborted();
}
