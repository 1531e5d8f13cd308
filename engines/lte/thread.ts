import { parentPort } from "node:worker_threads";
import { TASKS, type Tasks } from "./tasks.js";
import { ownClockPath } from "./thread-clock.js";

/** The entry of a worker thread. It first says where its CPU time can be read, then answers each task in turn. */
parentPort!.postMessage({ clockPath: ownClockPath() });
parentPort!.on("message", ({ task, args }: { task: keyof Tasks; args: unknown[] }) => {
  parentPort!.postMessage({ result: Reflect.apply(TASKS[task], undefined, args) });
});
