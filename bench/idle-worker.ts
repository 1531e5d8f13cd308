// A worker whose stages do no work, as a process of its own. It is compiled like the product, so its memory is a user's.
import { withStore } from "../cli/with-store.js";
import { storeBroker } from "../workers/store-broker.js";
import { runWorker } from "../workers/worker.js";
import { IDLE_STAGES } from "./idle-stages.js";

const options = { slots: Number(process.argv[2]), memoryMb: Infinity, pipeline: IDLE_STAGES };
await withStore((store, signal) => runWorker(storeBroker(store), store.settings, options, signal));
