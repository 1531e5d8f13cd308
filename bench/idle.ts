import { setTimeout } from "node:timers/promises";
import { cpuSecondsOf, gridText, median, type Rig, submitText, until, withIdlePipeline } from "./rig.js";

const HANDOVERS = 21;
const WATCH_S = 30;

/** How soon an idle pipeline passes a record on, and what it costs to wait. */
export function benchIdle(rig: Rig): Promise<void> {
  return rig.withProject((store, env) =>
    withIdlePipeline(env, 2, async (pids) => {
      const delays: number[] = [];
      for (let i = 0; i < HANDOVERS; i++) {
        const name = `lone${i}`;
        await submitText(
          store,
          gridText(1, { name, axes: { teff: 20000 + i, logg: 5 }, spectrum: { range: [4000, 5000] } }),
        );
        await until(() => store.spectra.findOne({ grid: name }), 200);
        const [model, spectrum] = [
          await store.models.findOne({ grid: name }),
          await store.spectra.findOne({ grid: name }),
        ];
        delays.push(Number(spectrum!.finished_at) - Number(model!.finished_at));
      }
      console.log(
        `From a model's commit to its spectrum's: median ${median(delays)} ms, worst ${Math.max(...delays)} ms (target 100)`,
      );

      const cpu = () =>
        [pids, rig.serverPids].map((group) => group.reduce((sum, pid) => sum + cpuSecondsOf(pid), 0));
      await setTimeout(15_000); // Node collects its garbage soon after a burst of work.
      const before = cpu();
      await setTimeout(WATCH_S * 1000);
      const [ours, servers] = cpu().map((after, i) => ((100 * (after - before[i]!)) / WATCH_S).toFixed(2));
      console.log(
        `Idle for ${WATCH_S} s: sniffers and worker ${ours}% of a core (target 1%); MongoDB and Redis ${servers}%`,
      );
    }),
  );
}
