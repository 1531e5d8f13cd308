// A worker whose stages do no work, as a process of its own. It runs the built code, so its memory is a user's.
import { withStore } from "../dist/cli/with-store.js";
import { gridStage } from "../dist/stages/grid/grid-stage.js";
import { storeBroker } from "../dist/workers/store-broker.js";
import { runWorker } from "../dist/workers/worker.js";

const nothing = { run: async () => ({ data: {}, cpu_s: 0, files: [] }) };
const pipeline = { grid: { run: gridStage }, model: nothing, spectrum: nothing };
const options = { slots: Number(process.argv[2]), memoryMb: Infinity, pipeline };
await withStore((store, signal) => runWorker(storeBroker(store), store.settings, options, signal));
