import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import type { Document } from "mongodb";
import { counted } from "../shared/counted.js";
import { keyOf } from "../shared/digest.js";
import type { Store } from "../shared/store/store.js";
import { BATCH_LIMIT, forwardSniffer } from "../sniffers/forward.js";
import { pipelineSniffers } from "../sniffers/pipeline.js";
import { sniffForever } from "../sniffers/sniffer.js";
import { storeBroker } from "../workers/store-broker.js";
import { runWorker } from "../workers/worker.js";
import { bullmqRate } from "./bullmq.js";
import { during, expandGrid, gridText, IDLE_STAGES, median, type Rig, timedMs, until } from "./rig.js";

const RECORDS = 30_000;
const ROUNDS = 3;
const CONCURRENCIES = [100, 1000, 3000, 10_000];

/** Stored results per second, against BullMQ storing the same record in the same collection, with the same indexes. */
export async function benchThroughput(rig: Rig): Promise<void> {
  let sample: Document = {};
  const result = (job: number) => {
    const params = { teff: 20000 + job, logg: 5, loghe: -1 };
    const _id = keyOf(job);
    return { ...sample, _id, rec_id: _id, key: keyOf(params), params, coords: params, order: Math.random() };
  };
  const contenders: Record<string, (store: Store, concurrency: number) => Promise<number>> = {
    stargrid: async (store, slots) => {
      const rate = await pipelineRate(store, slots);
      sample = (await store.models.findOne())!;
      return rate;
    },
    "BullMQ, storing": (store, concurrency) => bullmqRate(store, RECORDS, concurrency, result),
    "BullMQ, no store": (store, concurrency) => bullmqRate(store, RECORDS, concurrency, undefined),
  };
  const rates = new Map<string, number[]>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const concurrency of CONCURRENCIES) {
      for (const [name, measure] of Object.entries(contenders)) {
        const key = `${name} ${concurrency}`;
        rates.set(key, [
          ...(rates.get(key) ?? []),
          await rig.withProject((store) => measure(store, concurrency)),
        ]);
      }
    }
  }
  const medians = (name: string) =>
    CONCURRENCIES.map((concurrency) => Math.round(median(rates.get(`${name} ${concurrency}`)!)));
  console.log(
    `Results per second, ${counted(RECORDS)} records, median of ${ROUNDS}, at concurrency ${CONCURRENCIES.join(", ")}`,
  );
  for (const name of Object.keys(contenders))
    console.log(`  ${name.padEnd(17)}${medians(name).map(counted).join("  ")}`);
  const ratio = Math.max(...medians("stargrid")) / Math.max(...medians("BullMQ, storing"));
  console.log(`  best against best: ${ratio.toFixed(2)}x (target 2x)`);
}

/** From ready records to stored results and closed channels: claim, queue, start, commit, insert, close. */
async function pipelineRate(store: Store, slots: number): Promise<number> {
  await expandGrid(store, gridText(RECORDS));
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
    await until(async () => (await store.models.estimatedDocumentCount()) === RECORDS);
    await until(async () => !(await store.points.findOne({ _ch001: 1 })), 2);
    return (1000 * RECORDS) / (performance.now() - began);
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
