import { setTimeout } from "node:timers/promises";
import type { Release } from "../shared/channel/release.js";
import type { Lessee } from "../shared/channel/start.js";
import {
  DamagedFile,
  errorCode,
  isConnectionError,
  messageOf,
  NodeFault,
  UnfitNode,
} from "../shared/errors.js";
import type { FileCache } from "../shared/file-cache.js";
import { log } from "../shared/log.js";
import { periods } from "../shared/periods.js";
import type { ChannelRecord, Recipe } from "../shared/records.js";
import type { StageName } from "../shared/routes.js";
import type { Scratch } from "../shared/scratch.js";
import type { Settings } from "../shared/settings.js";
import type { Job, Outcome } from "../stages/stage.js";
import type { Assignment, Broker } from "./broker.js";
import { type Capacity, isLastAttempt } from "./capacity.js";
import type { Courier } from "./courier.js";
import type { Leases } from "./leases.js";
import type { Shift } from "./shift.js";

/** A stage's function, for the records of its own collection. */
export type Stages = Record<StageName, { run(job: Job<ChannelRecord>): Promise<Outcome> }>;

/** The parts of a worker that its jobs share. */
export interface Workshop {
  node: Lessee;
  settings: Settings;
  scratch: Scratch;
  shift: Shift;
  stages: Stages;
  broker: Broker;
  leases: Leases;
  courier: Courier;
  capacity: Capacity;
  cache: FileCache;
  recipe(id: string): Promise<Recipe>;
  usualWallS(stage: StageName, grid: string): Promise<number>;
}

const DISK_FAULTS: unknown[] = ["ENOSPC", "EDQUOT", "EROFS", "EIO", "EACCES", "EMFILE", "ENFILE", "ENOMEM"];

/** Takes one assignment to its end: an outcome is delivered, or the claim is handed back. Never throws. */
export async function runJob(shop: Workshop, assignment: Assignment, signal: AbortSignal): Promise<void> {
  const { claim, record } = assignment;
  let release: Release | undefined;
  try {
    release = await attempt(shop, assignment, signal);
  } catch (error) {
    release = signal.aborted || isConnectionError(error) ? {} : await blame(shop, assignment, error, signal);
  }
  try {
    // Sniffers must know what this node refuses before they see the record again.
    if (release?.backoffMs) await shop.leases.beat();
    if (release) await shop.courier.persist(() => shop.broker.release(claim, release));
  } catch (error) {
    log.warn(`cannot hand back a ${claim.stage} of ${record.grid}, so the patrol will: ${messageOf(error)}`);
  } finally {
    shop.leases.drop(claim);
  }
}

/** Returns how to hand the claim back, unless an outcome was delivered. */
async function attempt(
  shop: Workshop,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<Release | undefined> {
  const { claim, record } = assignment;
  const delivery = shop.courier.deliveryFor(claim);
  if (delivery) return delivery.then(() => ({}));
  const recipe = await shop.recipe(record.next_recipe ?? "");
  if (shop.shift.isLimited) shop.shift.requireTimeFor(await shop.usualWallS(claim.stage, record.grid));
  const free = shop.capacity.admit(assignment, recipe);
  if (!free) return { backoffMs: periods(shop.settings.leaseMs).pollMs };
  await shop.shift.whileBusy(async () => {
    const outcome = await compute(shop, assignment, recipe, signal).finally(free);
    await shop.courier.deliver({ claim, recipe: recipe._id, node: shop.node._id, outcome });
  });
  return undefined;
}

async function compute(shop: Workshop, assignment: Assignment, recipe: Recipe, signal: AbortSignal) {
  const { claim, record } = assignment;
  const { broker, courier } = shop;
  const files = await courier
    .persist(() => shop.cache.paths(recipe.files))
    .catch((error) => {
      // No point is to blame for a damaged runtime, and a node that has a sound copy can go on.
      throw error instanceof DamagedFile ? new UnfitNode(error.message) : error;
    });
  if (isLastAttempt(record)) await shop.leases.untilSole(signal);
  signal.throwIfAborted();
  return shop.stages[claim.stage].run({
    record,
    recipe,
    progress: record._ch001_progress,
    node: shop.node._id,
    context: {
      settings: recipe.settings,
      files,
      scratch: shop.scratch.folder(shop.node._id),
      signal,
      silenceMs: shop.settings.silenceMs,
      timeLimitMs: recipe.time_limit_s && recipe.time_limit_s * 1000,
    },
    library: {
      read: (file) => courier.read(file),
      nearest: (...query) => courier.persist(() => broker.nearest(...query)),
      addPoints: (...points) => courier.persist(() => broker.addPoints(...points)),
    },
    async setupOf(id) {
      const { settings, files } = await shop.recipe(id);
      return { settings, files: await courier.persist(() => shop.cache.paths(files)) };
    },
    save: (checkpoint) => courier.save(claim, checkpoint),
  });
}

/** Only an error that is not the node's own spends an attempt of the record's. */
async function blame(
  shop: Workshop,
  assignment: Assignment,
  error: unknown,
  signal: AbortSignal,
): Promise<Release> {
  const reason = messageOf(error);
  const work = `${assignment.claim.stage} work of ${assignment.record.grid}`;
  const backoffMs = periods(shop.settings.leaseMs).pollMs;
  if (error instanceof UnfitNode) {
    if (shop.capacity.refuse(assignment, reason)) log.warn(`this node takes no ${work}: ${reason}`);
    return { backoffMs };
  }
  if (error instanceof NodeFault || DISK_FAULTS.includes(errorCode(error))) {
    log.error(`this node is out of service for now: ${reason}`);
    shop.capacity.leaveService(reason);
    return { backoffMs };
  }
  // Systems clear their temporary folders of what has not been touched for days.
  if (errorCode(error) === "ENOENT" && (await shop.scratch.make(shop.node._id).catch(() => false))) return {};
  // A scheduler signals every process of a job, and may reach the program just before the worker.
  if (await setTimeout(backoffMs / 5, false, { signal }).catch(() => true)) return {};
  log.error(`${work} crashed: ${reason}`);
  log.debug(error instanceof Error ? error.stack : reason);
  return { crash: reason };
}
