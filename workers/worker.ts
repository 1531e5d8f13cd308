import { once, setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pTimeout from "p-timeout";
import type { Recipe } from "../shared/domain/records.js";
import { STAGES, type StageName } from "../shared/domain/stages.js";
import { FileCache } from "../shared/files/file-cache.js";
import { messageOf, OperationalError } from "../shared/runtime/errors.js";
import { requireReserve } from "../shared/runtime/local-servers/reserve.js";
import { log } from "../shared/runtime/log.js";
import { periods } from "../shared/runtime/periods.js";
import { newMark } from "../shared/runtime/process-mark.js";
import { Scratch } from "../shared/runtime/scratch.js";
import type { Settings } from "../shared/runtime/settings.js";
import { PIPELINE, type Stages } from "../stages/pipeline.js";
import type { Broker } from "./broker.js";
import { Capacity, usableMemoryMb } from "./capacity.js";
import { runConsumer } from "./consumer.js";
import { Leases } from "./leases.js";
import { Lifetime, type LifetimeOptions } from "./lifetime.js";
import { Outbox } from "./outbox.js";
import type { WorkerContext } from "./run-job.js";
import { Uploader } from "./uploader.js";

export interface WorkerOptions extends LifetimeOptions {
  slots: number;
  /** Default: all. */
  stages?: StageName[] | undefined;
  /** Default: most of the memory that this process may use. */
  memoryMb?: number | undefined;
  /** Replaces the stage functions, for tests and benchmarks. */
  pipeline?: Stages;
}

/** Schedulers commonly allow 30 s between their signal and the kill. */
const WIND_DOWN_MS = 20_000;

/** Works until `signal` aborts or the lifetime ends; then ends its programs, hands their records back, and returns. */
export async function runWorker(
  broker: Broker,
  settings: Settings,
  options: WorkerOptions,
  signal: AbortSignal,
): Promise<void> {
  const { slots, stages = STAGES } = options;
  if (!settings.mongoUrl) await requireReserve(settings.home);
  const windDownMs = Math.min(WIND_DOWN_MS, 2 * settings.deadlineMs);
  const worker = contextOf(broker, settings, options, new Lifetime(options, windDownMs, signal));
  const { node, scratch, lifetime } = worker;
  const ended = once(lifetime.signal, "abort").then(() => worker.leases.abortAll());
  try {
    await scratch.make(node._id).catch((error) => {
      throw new OperationalError(
        `Cannot make a scratch folder: ${messageOf(error)}. Set STARGRID_SCRATCH to another place.`,
        { cause: error },
      );
    });
    const working = work(worker, stages, slots);
    await Promise.race([working, lifetime.signal.aborted || ended]);
    await pTimeout(working, {
      milliseconds: windDownMs,
      fallback() {
        log.warn("the servers do not answer, so the patrol will take this worker's records back");
        worker.leases.failure ??= "no answer";
      },
    });
    // A batch job that could not ask for work has failed, though it ran nothing.
    const failure = worker.leases.failure ?? worker.takeFailure;
    if (failure !== undefined && !signal.aborted)
      throw new OperationalError(`This worker ended without a working server: ${failure}`);
  } finally {
    lifetime.end();
    void worker.leases.stop();
    await scratch.remove(node._id);
  }
}

function contextOf(
  broker: Broker,
  settings: Settings,
  options: WorkerOptions,
  lifetime: Lifetime,
): WorkerContext {
  const { slots, stages = STAGES, memoryMb = usableMemoryMb(), pipeline = PIPELINE } = options;
  setMaxListeners(0, lifetime.signal);
  const node = { _id: newMark(), lease_ms: settings.leaseMs };
  const capacity = new Capacity(memoryMb, settings.leaseMs);
  const leases = new Leases(broker, () => ({
    ...node,
    host: hostname(),
    pid: process.pid,
    slots,
    stages,
    refused: capacity.refused,
    out_of_service: capacity.outOfService,
  }));
  const uploader = new Uploader(broker, node, leases, new Outbox(settings.home, broker.id), lifetime.signal);
  const { pollMs } = periods(settings.leaseMs);
  const recipes = briefCache<Recipe>(pollMs);
  const wallTimes = briefCache<number>(pollMs);
  return {
    node,
    settings,
    stages: pipeline,
    broker,
    leases,
    uploader,
    capacity,
    lifetime,
    scratch: new Scratch(settings.scratch, broker.id),
    cache: new FileCache(settings.home, ({ claim, ...file }) => broker.download(claim, file)),
    recipe: (claim, id) => recipes(id, () => uploader.retryOnOutage(() => broker.recipe(claim, id))),
    usualWallS: (claim, grid) =>
      wallTimes(`${claim.stage} ${grid}`, () => uploader.retryOnOutage(() => broker.usualWallS(claim, grid))),
  };
}

async function work(worker: WorkerContext, stages: StageName[], slots: number): Promise<void> {
  const { signal } = worker.lifetime;
  await worker.leases.start();
  await cleanUpAfterDead(worker, true);
  const keepCleaningUp = async () => {
    while (await sleep(worker.settings.leaseMs, true, { signal }).catch(() => false))
      await cleanUpAfterDead(worker, false);
  };
  // An expansion has a consumer of its own, so that a huge grid's first models need not wait for it. Spectra are
  // short and complete a point, so they go before models.
  const computing = (["spectrum", "model"] as const).filter((stage) => stages.includes(stage));
  await Promise.all([
    keepCleaningUp(),
    stages.includes("grid") && runConsumer(worker, ["grid"], 1),
    computing.length > 0 && runConsumer(worker, computing, slots),
  ]);
  await worker.leases.stop();
  await worker.broker.leave(worker.node._id).catch(() => {}); // Without its heartbeat the node goes offline anyway.
}

/** Delivers what dead workers of this host had finished, then gives up what they had not. */
async function cleanUpAfterDead(
  { broker, cache, uploader, scratch }: WorkerContext,
  atStart: boolean,
): Promise<void> {
  try {
    const dead = await scratch.deadNodes();
    await uploader.deliverLeft(atStart);
    for (const node of dead) {
      await broker.leave(node, true);
      await scratch.remove(node);
    }
    await cache.removeLeftovers();
  } catch (error) {
    log.warn(`cannot clear up after earlier workers: ${messageOf(error)}`);
  }
}

/** Remembers each answer for a moment: a batch of records needs one look-up, and a change is soon seen. */
function briefCache<T extends {}>(keepMs: number): (key: string, read: () => Promise<T>) => Promise<T> {
  const cache = new LRUCache<string, T, () => Promise<T>>({
    max: 1000,
    ttl: Math.ceil(keepMs),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: read }) => read(),
  });
  return (key, read) => cache.forceFetch(key, { context: read });
}
