import { setTimeout } from "node:timers/promises";
import type { FileRef, Recipe } from "../shared/domain/records.js";
import type { Claim } from "../shared/domain/stages.js";
import type { FileCache } from "../shared/files/file-cache.js";
import { progressOf } from "../shared/queue/channel.js";
import type { Release } from "../shared/queue/release.js";
import type { Lessee } from "../shared/queue/start.js";
import {
  DamagedFile,
  errorCode,
  isConnectionError,
  isMachineError,
  LostClaim,
  messageOf,
  NodeFault,
  UnfitNode,
} from "../shared/runtime/errors.js";
import { log } from "../shared/runtime/log.js";
import { periods } from "../shared/runtime/periods.js";
import type { Scratch } from "../shared/runtime/scratch.js";
import type { Settings } from "../shared/runtime/settings.js";
import { type Stages, stageFunction } from "../stages/pipeline.js";
import type { Assignment, Broker } from "./broker.js";
import { type Capacity, isLastTry } from "./capacity.js";
import type { Leases } from "./leases.js";
import type { Lifetime } from "./lifetime.js";
import type { Uploader } from "./uploader.js";

/** The parts of a worker that its jobs share. */
export interface WorkerContext {
  node: Lessee;
  settings: Settings;
  scratch: Scratch;
  lifetime: Lifetime;
  stages: Stages;
  broker: Broker;
  leases: Leases;
  uploader: Uploader;
  capacity: Capacity;
  cache: FileCache<FileRef & { claim: Claim }>;
  /** Why the latest request for work failed, if it did. */
  takeFailure?: string | undefined;
  recipe(claim: Claim, id: string): Promise<Recipe>;
  usualWallS(claim: Claim, grid: string): Promise<number>;
}

/** Takes one assignment to its end: an outcome is delivered, or the claim is handed back. Never throws. */
export async function runJob(
  worker: WorkerContext,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<void> {
  const { claim, record } = assignment;
  let release: Release | undefined;
  try {
    release = await tryJob(worker, assignment, signal);
  } catch (error) {
    release =
      signal.aborted || error instanceof LostClaim || isConnectionError(error)
        ? {}
        : await blame(worker, assignment, error, signal);
  }
  try {
    // Sniffers must know what this node refuses before they see the record again.
    if (release?.backoffMs) await worker.leases.beat();
    if (release) await worker.uploader.retryOnOutage(() => worker.broker.release(claim, release));
  } catch (error) {
    log.warn(`cannot hand back a ${claim.stage} of ${record.grid}, so the patrol will: ${messageOf(error)}`);
  } finally {
    worker.leases.drop(claim);
  }
}

/** Returns how to hand the claim back, unless an outcome was delivered. */
async function tryJob(
  worker: WorkerContext,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<Release | undefined> {
  const { claim, record } = assignment;
  const delivery = worker.uploader.deliveryFor(claim);
  if (delivery) return delivery.then(() => ({}));
  if (record.next_recipe === null) return {};
  const recipe = await worker.recipe(claim, record.next_recipe);
  if (worker.lifetime.isLimited) worker.lifetime.requireTimeFor(await worker.usualWallS(claim, record.grid));
  const free = worker.capacity.admit(assignment, recipe);
  if (!free) return { backoffMs: periods(worker.settings.leaseMs).pollMs };
  await worker.lifetime.whileBusy(async () => {
    const outcome = await compute(worker, assignment, recipe, signal).finally(free);
    await worker.uploader.deliver({ claim, recipe: recipe._id, node: worker.node._id, outcome });
  });
  return undefined;
}

async function compute(worker: WorkerContext, assignment: Assignment, recipe: Recipe, signal: AbortSignal) {
  const { claim, record } = assignment;
  const { broker, uploader } = worker;
  const fetchFiles = ({ files }: Recipe) =>
    uploader.retryOnOutage(() => worker.cache.paths(files.map((file) => ({ ...file, claim }))));
  const files = await fetchFiles(recipe).catch((error) => {
    // No point is to blame for a damaged runtime, and a node that has a sound copy can go on.
    if (error instanceof DamagedFile) throw new UnfitNode(error.message, { cause: error });
    if (!isMachineError(error)) throw error;
    throw new NodeFault(`Cannot keep the programs in ${worker.settings.home}: ${messageOf(error)}`, {
      cause: error,
    });
  });
  if (isLastTry(record)) await worker.leases.untilSole(signal);
  signal.throwIfAborted();
  return stageFunction(
    worker.stages,
    claim.stage,
  )({
    record,
    recipe,
    progress: progressOf(record),
    node: worker.node._id,
    context: {
      settings: recipe.settings,
      files,
      scratch: worker.scratch.folder(worker.node._id),
      signal,
      silenceMs: worker.settings.silenceMs,
      timeLimitMs: recipe.time_limit_s && recipe.time_limit_s * 1000,
    },
    services: {
      read: (file) => uploader.read(claim, file),
      nearest: (...query) => uploader.retryOnOutage(() => broker.nearest(claim, ...query)),
      addPoints: (...points) => uploader.retryOnOutage(() => broker.addPoints(claim, ...points)),
    },
    async setupOf(id) {
      const other = await worker.recipe(claim, id);
      return { settings: other.settings, files: await fetchFiles(other) };
    },
    save: (checkpoint) => uploader.save(claim, checkpoint),
  });
}

/** Only an error that is not the node's own counts as a crash of the record. */
async function blame(
  worker: WorkerContext,
  assignment: Assignment,
  error: unknown,
  signal: AbortSignal,
): Promise<Release> {
  const reason = messageOf(error);
  const work = `${assignment.claim.stage} work of ${assignment.record.grid}`;
  const backoffMs = periods(worker.settings.leaseMs).pollMs;
  if (error instanceof UnfitNode) {
    if (worker.capacity.refuse(assignment, reason)) log.warn(`this node takes no ${work}: ${reason}`);
    return { backoffMs };
  }
  if (error instanceof NodeFault || isMachineError(error)) {
    log.error(`this node is out of service for now: ${reason}`);
    worker.capacity.leaveService(reason);
    return { backoffMs };
  }
  // Systems clear their temporary folders of what has not been touched for days.
  if (errorCode(error) === "ENOENT" && (await worker.scratch.make(worker.node._id).catch(() => false)))
    return {};
  // A scheduler signals every process of a job, and may reach the program just before the worker.
  if (await setTimeout(backoffMs / 5, false, { signal }).catch(() => true)) return {};
  log.error(`${work} crashed: ${reason}`);
  log.debug(error instanceof Error ? error.stack : reason);
  return { crash: reason };
}
