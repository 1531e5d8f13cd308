import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import type { Store } from "../shared/db/store.js";
import { counted } from "../shared/domain/counted.js";
import { keyOf } from "../shared/domain/digest.js";
import { BATCH_LIMIT, forwardSniffer } from "../sniffers/forward.js";
import { pipelineSniffers } from "../sniffers/pipeline.js";
import { sniffForever } from "../sniffers/sniffer.js";
import { storeBroker } from "../workers/store-broker.js";
import { runWorker } from "../workers/worker.js";
import { bullmqRate } from "./bullmq.js";
import { IDLE_STAGES } from "./idle-stages.js";
import { during, expandGrid, gridText, median, type Rig, timedMs, until } from "./rig.js";

const RECORDS = 30_000;
const ROUNDS = 3;
/** A real worker has 2 to 100 slots. Each run has enough records to last a few seconds. */
const RUNS = [
  { concurrency: 2, records: 1000 },
  { concurrency: 10, records: 2000 },
  { concurrency: 30, records: 3000 },
  { concurrency: 100, records: 5000 },
  { concurrency: 1000, records: 10_000 },
  { concurrency: 10_000, records: 20_000 },
];

/** Stored results per second, against BullMQ storing the same record in the same collection, with the same indexes. */
export async function benchThroughput(rig: Rig): Promise<void> {
  // This run also warms the code up.
  const sample = await rig.withProject(async (store) => {
    await pipelineRate(store, 5000, 100);
    return store.models.findOne();
  });
  const result = (job: number) => {
    const params = { teff: 20000 + job, logg: 5, loghe: -1 };
    const _id = keyOf(job);
    return { ...sample, _id, rec_id: _id, key: keyOf(params), params, coords: params, order: Math.random() };
  };
  await rig.withProject((store) => bullmqRate(store, 5000, 100, result));

  console.log(`Stored results per second: medians of ${ROUNDS} runs each, taken in turns\n`);
  console.log("| Concurrency | Records | stargrid | BullMQ | Ratio |\n|--:|--:|--:|--:|--:|");
  const best = { ours: 0, theirs: 0 };
  for (const { concurrency, records } of RUNS) {
    const rates: Record<keyof typeof best, number[]> = { ours: [], theirs: [] };
    for (let round = 0; round < ROUNDS; round++) {
      rates.ours.push(await rig.withProject((store) => pipelineRate(store, records, concurrency)));
      rates.theirs.push(await rig.withProject((store) => bullmqRate(store, records, concurrency, result)));
    }
    const [ours, theirs] = [median(rates.ours), median(rates.theirs)];
    best.ours = Math.max(best.ours, ours);
    best.theirs = Math.max(best.theirs, theirs);
    const cells = [concurrency, records, ours, theirs].map((value) => counted(Math.round(value)));
    console.log(`| ${cells.join(" | ")} | ${(ours / theirs).toFixed(2)} |`);
  }
  console.log(`\nEach at its best concurrency: a ratio of ${(best.ours / best.theirs).toFixed(2)}`);
}

/** From ready records to stored results and closed channels: claim, queue, start, commit, insert, close. */
async function pipelineRate(store: Store, records: number, slots: number): Promise<number> {
  await expandGrid(store, gridText(records));
  const roles = [
    (signal: AbortSignal) =>
      runWorker(
        storeBroker(store),
        store.settings,
        { slots, memoryMb: Infinity, pipeline: IDLE_STAGES },
        signal,
      ),
    ...pipelineSniffers(store, { daemon: true }).map(
      (sniffer) => (signal: AbortSignal) => sniffForever(store, sniffer, signal),
    ),
  ];
  const began = performance.now();
  return during(roles, async () => {
    await until(async () => (await store.models.estimatedDocumentCount()) === records);
    await until(async () => !(await store.points.findOne({ _ch001: 1 })), 2);
    return (1000 * records) / (performance.now() - began);
  });
}

/** One sniffer against the least that the protocol allows: find, claim, and a pipeline of XADDs. */
export async function benchSniffer(rig: Rig): Promise<void> {
  const bare = async (store: Store, redis: Redis) => {
    const token = randomUUID();
    const ready = { _ch001: 0, _is_enable: 1 } as const;
    const ids = await store.points
      .find(ready, { projection: { _id: 1 }, limit: BATCH_LIMIT })
      .map(({ _id }) => _id)
      .toArray();
    await store.db
      .collection<{ _id: string }>("grid_out")
      .updateMany({ _id: { $in: ids }, ...ready }, { $set: { _ch001: 1, token }, $inc: { _ch001_cnt: 1 } });
    await redis
      .pipeline(ids.map((id) => ["xadd", store.streams.name("model"), "*", "rec_id", id, "token", token]))
      .exec();
  };
  const ours = (store: Store) => forwardSniffer(store, "model", { daemon: false }).pass();
  const rate = (pass: (store: Store, redis: Redis) => Promise<unknown>) =>
    rig.withProject(async (store) => {
      await expandGrid(store, gridText(RECORDS));
      const redis = new Redis(store.settings.redisUrl!);
      const ms = await timedMs(async () => {
        while ((await store.streams.length("model")) < RECORDS) await pass(store, redis);
      });
      await redis.del(store.streams.name("model"));
      redis.disconnect();
      return (1000 * RECORDS) / ms;
    });
  const rates: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    rates[0].push(await rate(ours));
    rates[1].push(await rate(bare));
  }
  const [sniffer, least] = [Math.round(median(rates[0])), Math.round(median(rates[1]))];
  console.log(`One sniffer: ${counted(sniffer)} records/s; bare claim and XADD: ${counted(least)}`);
  console.log(`  ${(least / sniffer).toFixed(2)}x the bare time (target 1.5x at most)`);
}
