import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { Document } from "mongodb";
import type { Store } from "../shared/db/store.js";

/** Jobs per second through BullMQ, from the first add to the last completion. `result` is what each job stores. */
export async function bullmqRate(
  store: Store,
  jobs: number,
  concurrency: number,
  result: (job: number) => Document,
): Promise<number> {
  const connection = new Redis(store.settings.redisUrl!, { maxRetriesPerRequest: null });
  const name = `${store.settings.project}-bullmq`;
  const queue = new Queue(name, { connection });
  const worker = new Worker(
    name,
    async ({ data }) => {
      await store.db.collection("model_out").insertOne(result(data.job));
    },
    { connection, concurrency, removeOnComplete: { count: 0 } },
  );
  await worker.waitUntilReady();
  let completed = 0;
  const ended = new Promise((resolve, reject) => {
    worker.on("completed", () => ++completed === jobs && resolve(undefined));
    worker.on("failed", (_job, error) => reject(error));
  });
  const began = performance.now();
  for (let from = 0; from < jobs; from += 1000) {
    const size = Math.min(1000, jobs - from);
    await queue.addBulk(Array.from({ length: size }, (_, i) => ({ name: "model", data: { job: from + i } })));
  }
  await ended;
  const rate = (1000 * jobs) / (performance.now() - began);
  await worker.close();
  await queue.obliterate();
  await queue.close();
  connection.disconnect();
  return rate;
}
