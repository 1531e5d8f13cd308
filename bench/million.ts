import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { gridStatus } from "../grids/status/status.js";
import { counted } from "../shared/domain/counted.js";
import { nearestModels } from "../stages/model/nearest-models.js";
import { gridText, medianMs, peakMemoryMbOf, type Rig, STARGRID, until, withIdlePipeline } from "./rig.js";

/** A grid of 100,000 points and one of a million, each taken to its end by stages that do no work. */
export async function benchMillion(rig: Rig): Promise<void> {
  for (const points of [100_000, 1_000_000]) {
    await rig.withProject(async (store, env) => {
      const file = join(rig.home, "large.yaml");
      await writeFile(file, gridText(points));
      const command = (...args: string[]) => execa(process.execPath, [STARGRID, ...args], { env });
      const say = (what: string, ms: number) =>
        console.log(`  ${what.padEnd(34)}${counted(Math.round(ms))} ms`);
      console.log(`${counted(points)} points`);
      say("stargrid check", await medianMs(() => command("check", file), 3));
      await withIdlePipeline(env, 1000, async (pids) => {
        await command("submit", file);
        const began = performance.now();
        await until(() => store.models.findOne());
        say("first model after", performance.now() - began);
        await until(() => store.grids.findOne({ _ch001: 2 }), 100);
        say("expanded after", performance.now() - began);
        await until(async () => (await store.models.estimatedDocumentCount()) === points, 500);
        say("all done after", performance.now() - began);
        console.log(
          `  peak memory: sniffers, worker     ${pids.map((pid) => Math.round(peakMemoryMbOf(pid))).join(", ")} MB`,
        );
      });
      say("status query, all done", await medianMs(() => gridStatus(store, "bench")));
      say("stargrid status, all done", await medianMs(() => command("status", "bench")));
      const { family, coords } = (await store.models.findOne({ "params.teff": 22000, "params.logg": 5.8 }))!;
      say("32 nearest seeds", await medianMs(() => nearestModels(store, family, coords, 32), 21));
    });
  }
}
