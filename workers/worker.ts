import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault, messageOf } from "../shared/errors.js";
import { FileCache } from "../shared/file-cache.js";
import { log } from "../shared/log.js";
import { periods } from "../shared/periods.js";
import { newMark } from "../shared/process-mark.js";
import { STAGES, type StageName } from "../shared/routes.js";
import { Scratch } from "../shared/scratch.js";
import type { Settings } from "../shared/settings.js";
import { gridStage } from "../stages/grid/grid-stage.js";
import { modelStage } from "../stages/model/model-stage.js";
import { spectrumStage } from "../stages/spectrum/spectrum-stage.js";
import type { Broker } from "./broker.js";
import { Capacity, usableMemoryMb } from "./capacity.js";
import { Courier } from "./courier.js";
import { runLane } from "./lane.js";
import { Leases } from "./leases.js";
import { Outbox } from "./outbox.js";
import type { Stages, Workshop } from "./run-job.js";
import { Shift, type ShiftOptions } from "./shift.js";

const PIPELINE: Stages = {
  grid: { run: gridStage },
  model: { run: modelStage },
  spectrum: { run: spectrumStage },
};

export interface WorkerOptions extends ShiftOptions {
  slots: number;
  /** Default: all. */
  stages?: StageName[] | undefined;
  /** Default: most of the memory that this process may use. */
  memoryMb?: number | undefined;
  /** Other functions in the stages' place. */
  pipeline?: Stages;
}

/** Schedulers commonly allow 30 s between their signal and the kill. */
const WIND_DOWN_MS = 20_000;

/** Works until `signal` aborts or the shift ends; then ends its programs, hands their records back, and returns. */
export async function runWorker(
  broker: Broker,
  settings: Settings,
  options: WorkerOptions,
  signal: AbortSignal,
): Promise<void> {
  const { slots, stages = STAGES } = options;
  const windDownMs = Math.min(WIND_DOWN_MS, 2 * settings.deadlineMs);
  const shop = equip(broker, settings, options, new Shift(options, windDownMs, signal));
  const { node, scratch, shift } = shop;
  let timer: NodeJS.Timeout | undefined;
  const outOfPatience = new Promise<void>((resolve) => {
    const begin = () => {
      shop.leases.abortAll();
      timer = setTimeout(resolve, windDownMs);
    };
    shift.signal.addEventListener("abort", begin, { once: true });
  });
  try {
    await scratch.make(node._id).catch((error) => {
      throw new Fault(
        `Cannot make a scratch folder: ${messageOf(error)}. Set STARGRID_SCRATCH to another place.`,
      );
    });
    const inTime = await Promise.race([work(shop, stages, slots).then(() => true), outOfPatience]);
    if (!inTime) log.warn("the servers do not answer, so the patrol will take this worker's records back");
  } finally {
    shift.end();
    clearTimeout(timer);
    void shop.leases.stop();
    await scratch.remove(node._id);
  }
}

function equip(broker: Broker, settings: Settings, options: WorkerOptions, shift: Shift): Workshop {
  const { slots, stages = STAGES, memoryMb = usableMemoryMb(), pipeline = PIPELINE } = options;
  setMaxListeners(0, shift.signal);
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
  const courier = new Courier(broker, node, leases, new Outbox(settings.home, broker.id), shift.signal);
  const { pollMs } = periods(settings.leaseMs);
  return {
    node,
    settings,
    stages: pipeline,
    broker,
    leases,
    courier,
    capacity,
    shift,
    scratch: new Scratch(settings.scratch, broker.id),
    cache: new FileCache(settings.home, (file) => broker.download(file)),
    recipe: briefly((id) => courier.persist(() => broker.recipe(id)), pollMs),
    usualWallS: briefly((stage, grid) => courier.persist(() => broker.usualWallS(stage, grid)), pollMs),
  };
}

async function work(shop: Workshop, stages: StageName[], slots: number): Promise<void> {
  const { signal } = shop.shift;
  await shop.leases.start();
  await inherit(shop, true);
  const keepHouse = async () => {
    while (await sleep(shop.settings.leaseMs, true, { signal }).catch(() => false))
      await inherit(shop, false);
  };
  // An expansion has a lane of its own, so that a huge grid's first models need not wait for it. Spectra are
  // short and complete a point, so they go before models.
  const computing = (["spectrum", "model"] as const).filter((stage) => stages.includes(stage));
  await Promise.all([
    keepHouse(),
    stages.includes("grid") && runLane(shop, ["grid"], 1),
    computing.length > 0 && runLane(shop, computing, slots),
  ]);
  await shop.leases.stop();
  await shop.broker.leave(shop.node._id).catch(() => {}); // Without its heartbeat the node goes offline anyway.
}

/** Delivers what dead workers of this host had finished, then gives up what they had not. */
async function inherit({ broker, cache, courier, scratch }: Workshop, atStart: boolean): Promise<void> {
  try {
    const dead = await scratch.deadNodes();
    await courier.deliverLeft(atStart);
    for (const node of dead) {
      await broker.leave(node);
      await scratch.remove(node);
    }
    await cache.removeLeftovers();
  } catch (error) {
    log.warn(`cannot clear up after earlier workers: ${messageOf(error)}`);
  }
}

/** Remembers each answer for a moment: a batch of records needs one look-up, and a change is soon seen. */
function briefly<Args extends string[], T>(
  read: (...args: Args) => Promise<T>,
  keepMs: number,
): (...args: Args) => Promise<T> {
  const recent = new Map<string, Promise<T>>();
  return (...args) => {
    const key = args.join();
    let answer = recent.get(key);
    if (!answer) {
      answer = read(...args);
      recent.set(key, answer);
      answer.catch(() => recent.delete(key));
      setTimeout(() => recent.delete(key), keepMs).unref();
    }
    return answer;
  };
}
