import { z } from "zod";
import {
  claimSchema,
  storedFileSchema,
  WORKER_CALLS,
  type WorkerAnswer,
  type WorkerBody,
  type WorkerCall,
} from "../../shared/api/worker-calls.js";
import { fileRefSchema } from "../../shared/domain/records.js";
import { STAGES } from "../../shared/domain/stages.js";
import { leasedTo } from "../../shared/queue/queue.js";
import { releaseClaims } from "../../shared/queue/release.js";
import { DamagedFile, messageOf } from "../../shared/runtime/errors.js";
import { log } from "../../shared/runtime/log.js";
import type { Assignment } from "../../workers/broker.js";
import { HeldWork, isSeedFile } from "../held-work.js";
import { Refusal } from "../refusal.js";
import { type Call, type Route, route } from "../route.js";
import { sendChunks } from "../send-file.js";

/** Room for a spectrum of 80 million samples. */
const RESULT_BYTES = 2 * 2 ** 30;
const MOST_TAKEN = 5000;

type Handlers = {
  [Name in WorkerCall]: (call: Call<unknown, unknown, WorkerBody<Name>>) => Promise<WorkerAnswer<Name>>;
};

const HANDLERS: Handlers = {
  heartbeat: async ({ broker, body }) => ({ lost: await broker.heartbeat(body.report, body.claims) }),
  async leave({ store, broker, body: { node, unanswered, died } }) {
    // The node has handed back all that it knew of. The patrol would charge the rest with a crash.
    for (const stage of unanswered ? STAGES : []) await releaseClaims(store.queues[stage], leasedTo([node]));
    await broker.leave(node, died);
    return {};
  },
  async take(call) {
    const { broker, body, gone, stopping } = call;
    if (stopping.aborted) throw new Refusal("unavailable", "The server is stopping.");
    const waited = new AbortController();
    const end = () => waited.abort();
    const timer = setTimeout(end, body.wait_ms);
    for (const signal of [gone, stopping]) signal.addEventListener("abort", end);
    try {
      const assignments = await broker.take(
        body.node,
        body.stages,
        Math.min(body.count, MOST_TAKEN),
        waited.signal,
      );
      return { assignments: handOver(call, assignments) };
    } finally {
      clearTimeout(timer);
      stopping.removeEventListener("abort", end);
    }
  },
  async "take-late"(call) {
    const assignment = await call.broker.takeLate(call.body.node, call.body.stage, call.body.rec_id);
    return { assignment: assignment && handOver(call, [assignment])[0] };
  },
  recipe: async ({ store, body }) => (await HeldWork.require(store, body.claim)).recipe(body.id),
  async "usual-wall"({ store, broker, body: { claim } }) {
    const { record } = await HeldWork.require(store, claim);
    return { wall_s: await broker.usualWallS(claim, record.grid) };
  },
  async save({ store, broker, body: { claim, progress } }) {
    const work = await HeldWork.find(store, claim);
    if (!work) return { held: false };
    await work.requireOwn(progress.files);
    return { held: await broker.save(claim, progress) };
  },
  async commit({ store, broker, body: { claim, outcome } }) {
    const work = await HeldWork.find(store, claim);
    if (!work) return { held: false };
    await work.requireOwn(outcome.files);
    await work.requireResultOf(outcome.recipe);
    return { held: await broker.commit(claim, outcome) };
  },
  async release({ broker, body }) {
    await broker.release(body.claim, body.how);
    return {};
  },
  async nearest({ store, broker, body: { claim, family, coords, count } }) {
    await (await HeldWork.require(store, claim)).requireSeedFamily(family);
    const models = await broker.nearest(claim, family, coords, count);
    return { models: models.map((model) => ({ ...model, files: model.files.filter(isSeedFile) })) };
  },
  async "add-points"({ store, broker, body: { claim, grid, revision, points } }) {
    (await HeldWork.require(store, claim)).requireExpansionOf(grid);
    return { wanted: await broker.addPoints(claim, grid, revision, points) };
  },
};

/** If the client disconnects before the answer is sent, its work is released and no crash is counted. */
function handOver({ broker, gone }: Call, assignments: Assignment[]): Assignment[] {
  const handBack = () =>
    Promise.all(assignments.map(({ claim }) => broker.release(claim, {}))).catch((error) =>
      log.warn(
        `cannot hand back work that a worker did not wait for, so the patrol will: ${messageOf(error)}`,
      ),
    );
  if (gone.aborted) void handBack();
  else gone.addEventListener("abort", handBack);
  return assignments;
}

/** The worker checks the hash itself. A cut connection would look like an outage, which it would wait out for ever. */
async function* evenIfDamaged(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* chunks;
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
  }
}

export const workerRoutes: Route[] = [
  ...Object.entries(WORKER_CALLS).map(
    ([name, call]): Route => ({
      method: "post",
      path: `/api/worker/${name}`,
      role: "worker",
      ...call,
      handle: HANDLERS[name as WorkerCall] as Route["handle"],
    }),
  ),
  route({
    method: "get",
    path: "/api/worker/files",
    role: "worker",
    summary: "Download a program, data or a seed",
    query: storedFileSchema.extend({ length: z.coerce.number(), ...claimSchema.shape }),
    answer: ["application/octet-stream"],
    async handle({ store, query: { stage, rec_id, token, ...file }, response, gone }) {
      await (await HeldWork.require(store, { stage, rec_id, token })).requireReadable(file);
      await sendChunks(response.type("bin"), evenIfDamaged(store.files.stream(file)), gone);
    },
  }),
  route({
    method: "post",
    path: "/api/worker/files",
    role: "worker",
    summary: "Upload a file of a checkpoint or an outcome",
    query: storedFileSchema.pick({ name: true }).extend(claimSchema.shape),
    takesBytes: RESULT_BYTES,
    answer: fileRefSchema,
    handle: async ({ store, query: { name, ...claim }, content }) =>
      (await HeldWork.require(store, claim)).upload(name, content),
  }),
];
