import { buffer } from "node:stream/consumers";
import type { Release } from "../shared/channel/release.js";
import { errorCode, isConnectionError, messageOf, NodeFault, UnfitNode } from "../shared/errors.js";
import type { FileCache } from "../shared/file-cache.js";
import { log } from "../shared/log.js";
import { periods } from "../shared/periods.js";
import type { ChannelRecord, Recipe } from "../shared/records.js";
import type { StageName } from "../shared/routes.js";
import type { Settings } from "../shared/settings.js";
import type { Job, Outcome } from "../stages/stage.js";
import type { Assignment, Broker } from "./broker.js";
import type { Capacity } from "./capacity.js";
import type { Courier } from "./courier.js";
import type { Leases } from "./leases.js";

/** A stage's function, for the records of its own collection. */
export type Stages = Record<StageName, { run(job: Job<ChannelRecord>): Promise<Outcome> }>;

/** The parts of a worker that its jobs share. */
export interface Workshop {
  node: string;
  settings: Settings;
  scratch: string;
  stages: Stages;
  broker: Broker;
  leases: Leases;
  courier: Courier;
  capacity: Capacity;
  cache: FileCache;
  recipe(id: string): Promise<Recipe>;
}

const DISK_FAULTS: unknown[] = ["ENOSPC", "EDQUOT", "EROFS", "EIO", "EACCES", "EMFILE", "ENFILE", "ENOMEM"];

/** Takes one assignment to its end: an outcome is delivered, or the claim is handed back. Never throws. */
export async function runJob(shop: Workshop, assignment: Assignment, signal: AbortSignal): Promise<void> {
  const { claim, record } = assignment;
  let release: Release | undefined;
  try {
    const recipe = await shop.recipe(record.next_recipe ?? "");
    const outcome = await compute(shop, assignment, recipe, signal);
    if (outcome) await shop.courier.deliver({ claim, recipe: recipe._id, node: shop.node, outcome });
    else release = { backoffMs: periods(shop.settings.leaseMs).pollMs };
  } catch (error) {
    release = signal.aborted || isConnectionError(error) ? {} : blame(shop, assignment, error);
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

/** Undefined if the node has no room for the job just now. */
async function compute(shop: Workshop, assignment: Assignment, recipe: Recipe, signal: AbortSignal) {
  const { claim, record } = assignment;
  const { broker, courier } = shop;
  // An expansion runs no program, so it takes no room.
  const free = claim.stage === "grid" ? () => {} : shop.capacity.admit(assignment, recipe);
  if (!free) return undefined;
  try {
    const files = await courier.persist(() => shop.cache.paths(recipe.files));
    signal.throwIfAborted();
    return await shop.stages[claim.stage].run({
      record,
      recipe,
      progress: record._ch001_progress,
      node: shop.node,
      context: {
        settings: recipe.settings,
        files,
        scratch: shop.scratch,
        signal,
        silenceMs: shop.settings.silenceMs,
        timeLimitMs: recipe.time_limit_s && recipe.time_limit_s * 1000,
      },
      library: {
        read: (file) => courier.persist(() => buffer(broker.download(file))),
        nearest: (...query) => courier.persist(() => broker.nearest(...query)),
        addPoints: (...points) => courier.persist(() => broker.addPoints(...points)),
      },
      save: (checkpoint) => courier.save(claim, checkpoint),
    });
  } finally {
    free();
  }
}

/** Only an error that is not the node's own spends an attempt of the record's. */
function blame(shop: Workshop, assignment: Assignment, error: unknown): Release {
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
  log.error(`${work} crashed: ${reason}`);
  log.debug(error instanceof Error ? error.stack : reason);
  return { crash: reason, backoffMs: backoffMs / 5 };
}
