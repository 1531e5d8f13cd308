import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { messageOf } from "../shared/errors.js";
import { FileCache } from "../shared/file-cache.js";
import { log } from "../shared/log.js";
import { periods } from "../shared/periods.js";
import type { Recipe } from "../shared/records.js";
import { STAGES, type StageName } from "../shared/routes.js";
import type { Settings } from "../shared/settings.js";
import { gridStage } from "../stages/grid/grid-stage.js";
import { modelStage } from "../stages/model/model-stage.js";
import { spectrumStage } from "../stages/spectrum/spectrum-stage.js";
import type { Broker } from "./broker.js";
import { Capacity, usableMemoryMb } from "./capacity.js";
import { Courier } from "./courier.js";
import { Leases } from "./leases.js";
import { Outbox } from "./outbox.js";
import { runJob, type Stages, type Workshop } from "./run-job.js";
import { newNodeId, Scratch } from "./scratch.js";

const PIPELINE: Stages = {
  grid: { run: gridStage },
  model: { run: modelStage },
  spectrum: { run: spectrumStage },
};

export interface WorkerOptions {
  slots: number;
  /** Default: all. */
  stages?: StageName[] | undefined;
  /** Default: most of the memory that this process may use. */
  memoryMb?: number | undefined;
  /** Other functions in the stages' place. */
  pipeline?: Stages;
}

/** Works until `signal` aborts; then ends its programs, hands their records back, and returns. */
export async function runWorker(
  broker: Broker,
  settings: Settings,
  options: WorkerOptions,
  signal: AbortSignal,
) {
  const { slots, stages = STAGES, memoryMb = usableMemoryMb(), pipeline = PIPELINE } = options;
  setMaxListeners(0, signal);
  const node = { _id: newNodeId(), lease_ms: settings.leaseMs };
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
  const courier = new Courier(broker, node, leases, new Outbox(settings.home, broker.id), signal);
  const scratch = new Scratch(settings.scratch, broker.id);
  const shop: Workshop = {
    node: node._id,
    settings,
    scratch: await scratch.make(node._id),
    stages: pipeline,
    broker,
    leases,
    courier,
    capacity,
    cache: new FileCache(settings.home, (file) => broker.download(file)),
    recipe: briefly((id) => courier.persist(() => broker.recipe(id)), periods(settings.leaseMs).pollMs),
  };
  signal.addEventListener("abort", () => leases.abortAll(), { once: true });
  try {
    await leases.start();
    await inherit(shop, scratch).catch((error) =>
      log.warn(`cannot clear up after earlier workers: ${messageOf(error)}`),
    );
    // An expansion has a lane of its own, so that a huge grid's first models need not wait for it. Spectra are
    // short and complete a point, so they go before models.
    const computing = (["spectrum", "model"] as const).filter((stage) => stages.includes(stage));
    await Promise.all([
      stages.includes("grid") && runLane(shop, ["grid"], 1, signal),
      computing.length > 0 && runLane(shop, computing, slots, signal),
    ]);
  } finally {
    await leases.stop();
    await broker.leave(node._id).catch(() => {}); // Without its heartbeat the node goes offline anyway.
    await scratch.remove(node._id);
  }
}

/** Delivers what dead workers of this host had finished, then gives up what they had not. */
async function inherit({ broker, courier }: Workshop, scratch: Scratch): Promise<void> {
  await courier.deliverKept();
  for (const dead of await scratch.deadNodes()) {
    await broker.leave(dead);
    await scratch.remove(dead);
  }
}

async function runLane(
  shop: Workshop,
  stages: StageName[],
  slots: number,
  signal: AbortSignal,
): Promise<void> {
  const node = { _id: shop.node, lease_ms: shop.settings.leaseMs };
  const { pollMs } = periods(node.lease_ms);
  const jobs = new Set<Promise<void>>();
  let wake = () => {};
  const rest = () =>
    new Promise<void>((resolve) => {
      const timer = setTimeout(() => wake(), pollMs);
      wake = () => {
        clearTimeout(timer);
        setImmediate(resolve); // Jobs that end together free their slots before the next take.
        wake = () => {};
      };
    });
  signal.addEventListener("abort", () => wake(), { once: true });
  while (!signal.aborted) {
    if (jobs.size >= slots || !shop.capacity.open) {
      await rest();
      continue;
    }
    try {
      for (const assignment of await shop.courier.persist(() =>
        shop.broker.take(node, stages, slots - jobs.size, signal),
      )) {
        const lease = shop.leases.hold(assignment);
        const job = runJob(shop, assignment, signal.aborted ? signal : lease).then(() => {
          jobs.delete(job);
          wake();
        });
        jobs.add(job);
      }
    } catch (error) {
      if (signal.aborted) break;
      log.error(`cannot take work: ${messageOf(error)}`);
      await rest();
    }
  }
  await Promise.all(jobs);
}

/** Remembers each recipe for a moment: a batch of records needs one look-up, and a repaired recipe is soon seen. */
function briefly(read: (id: string) => Promise<Recipe>, keepMs: number): (id: string) => Promise<Recipe> {
  const recent = new Map<string, Promise<Recipe>>();
  return (id) => {
    let recipe = recent.get(id);
    if (!recipe) {
      recipe = read(id);
      recent.set(id, recipe);
      recipe.catch(() => recent.delete(id));
      setTimeout(() => recent.delete(id), keepMs).unref();
    }
    return recipe;
  };
}
