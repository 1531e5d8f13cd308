import type { Command } from "commander";
import { parseParamFilter } from "../arguments.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .description("tell one point's whole story: seeds, attempts and verdicts")
    .argument("<grid>", "the grid's name")
    .argument("[params...]", "the point, as teff=30000 logg=5.4")
    .option("--out <folder>", "write the kept runs there, each ready to repeat by hand")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  stargrid show sdb teff=30000 logg=5.4 loghe=-2 --out runs")
    .action((grid: string, words: string[], { out, json }: { out?: string; json?: boolean }) => {
      const filter = parseParamFilter(words);
      return withStore(async (store) => {
        const { findPoint, tellStory } = await import("../../catalog/story.js");
        const { storyLines } = await import("../story-text.js");
        const story = await tellStory(store, await findPoint(store, grid, filter));
        console.log(json ? JSON.stringify(story, null, 2) : storyLines(story).join("\n"));
        if (out === undefined) return;
        const folders = await (await import("../../catalog/scenes.js")).writeScenes(store, story, out);
        const written = `"sh run.sh" repeats the run in each of:\n  ${folders.join("\n  ")}`;
        console.error(folders.length > 0 ? written : "No run of this point is kept, so nothing was written.");
      });
    });
}
