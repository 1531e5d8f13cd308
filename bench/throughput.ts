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
import { during, expandGrid, gridText, IDLE_STAGES, median, type Rig, timedMs, until } from "./rig.js";

const RECORDS = 30_000;
const SIZES = [RECORDS, 100_000];
const ROUNDS = 3;

interface Contender {
  name: string;
  concurrencies: number[];
  rate(store: Store, records: number, concurrency: number): Promise<number>;
}

/** Stored results per second, against BullMQ storing the same record in the same collection, with the same indexes. */
export async function benchThroughput(rig: Rig): Promise<void> {
  // This run also warms the code up.
  const sample = await rig.withProject(async (store) => {
    await pipelineRate(store, RECORDS, 1000);
    return store.models.findOne();
  });
  const result = (job: number) => {
    const params = { teff: 20000 + job, logg: 5, loghe: -1 };
    const _id = keyOf(job);
    return { ...sample, _id, rec_id: _id, key: keyOf(params), params, coords: params, order: Math.random() };
  };
  const contenders: Contender[] = [
    { name: "stargrid", concurrencies: [100, 1000, 3000, 10_000], rate: pipelineRate },
    {
      name: "BullMQ, storing",
      concurrencies: [10, 30, 100, 300, 1000],
      rate: (...run) => bullmqRate(...run, result),
    },
    {
      name: "BullMQ, no store",
      concurrencies: [30, 100, 300],
      rate: (...run) => bullmqRate(...run, undefined),
    },
  ];
  const measure = async ({ rate }: Contender, records: number, concurrency: number) =>
    Math.round(await rig.withProject((store) => rate(store, records, concurrency)));

  console.log(`Results per second by concurrency, ${counted(RECORDS)} records`);
  const best: number[] = [];
  for (const contender of contenders) {
    const { name, concurrencies } = contender;
    const rates: number[] = [];
    for (const concurrency of concurrencies) rates.push(await measure(contender, RECORDS, concurrency));
    best.push(concurrencies[rates.indexOf(Math.max(...rates))]!);
    console.log(
      `  ${name.padEnd(18)}${rates.map((rate, i) => `${concurrencies[i]}: ${counted(rate)}`).join("  ")}`,
    );
  }
  for (const records of SIZES) {
    const rates = contenders.map((): number[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, contender] of contenders.entries())
        rates[i]!.push(await measure(contender, records, best[i]!));
    }
    console.log(`Each at its best, in turns, ${counted(records)} records`);
    for (const [i, { name }] of contenders.entries())
      console.log(`  ${name.padEnd(18)}${rates[i]!.map(counted).join("  ")}`);
    console.log(`  ratio of the medians: ${(median(rates[0]!) / median(rates[1]!)).toFixed(2)}x (target 2x)`);
  }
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
