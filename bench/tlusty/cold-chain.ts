import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { RunContext } from "../../engines/engine.js";
import { parseAtmosphere } from "../../engines/tlusty/input/atmosphere-file.js";
import { givenKeywords, keywordsOfRun } from "../../engines/tlusty/input/keywords.js";
import { finalSettingsAt, modelSettingsSchema } from "../../engines/tlusty/input/model-settings.js";
import { writeInput } from "../../engines/tlusty/input/write-input.js";
import { TLUSTY_PROGRAM } from "../../engines/tlusty/installation.js";
import { ChangeLog, readFinalTable } from "../../engines/tlusty/run/outputs.js";
import { INPUT } from "../../engines/tlusty/run/run-program.js";
import { judge } from "../../engines/tlusty/run/verdict.js";
import type { Keywords } from "../../shared/domain/grid-spec.js";
import { type BenchGrid, type BenchPoint, measured, type Tally } from "./grid.js";

/** A user's script: each step in its own folder, from the fort.7 of the one before. */
const SCRIPT = `for step in "$1"/*; do
  [ -n "$last" ] && cp "$last/fort.7" "$step/fort.8"
  (cd "$step" && ./${TLUSTY_PROGRAM} <${INPUT} >log 2>errors)
  last=$step
done
`;

/** Runs the cold chain under GNU parallel, and judges it by TLUSTY's own test and its flux. Only `parallel` is timed. */
export async function coldChain(grid: BenchGrid, points: BenchPoint[], slots: number): Promise<Tally> {
  const root = join(grid.scratch, "stock");
  const { context } = grid;
  const settings = modelSettingsSchema.parse(context.settings);
  const { chain } = settings;
  const finals: { folder: string; keywords: Keywords }[] = [];
  for (const [i, point] of points.entries()) {
    for (const [n, step] of chain.entries()) {
      const folder = join(root, `${i}`, `${n}`);
      const isFinal = n === chain.length - 1;
      const own = isFinal ? finalSettingsAt(settings, point.coords) : settings;
      // The stock chain keeps TLUSTY's own choice of lines, which is cheaper.
      const { STRL1: _weak, STRL2: _intermediate, ...given } = givenKeywords(own, point.keywords, step);
      const keywords = keywordsOfRun(settings.deck, point.coords, given);
      await furnish(
        folder,
        context,
        writeInput(own.deck, point.coords, { ...step, grey: n === 0 }, keywords),
      );
      if (isFinal) finals.push({ folder, keywords });
    }
  }
  await writeFile(join(root, "chain.sh"), SCRIPT);
  const jobs = points.map((_, i) => `${i}`);
  const cost = await measured(() =>
    execa("parallel", ["--will-cite", `-j${slots}`, "sh", "chain.sh", ":::", ...jobs], { cwd: root }),
  );
  let converged = 0;
  for (const { folder, keywords } of finals) if (await hasConverged(folder, keywords)) converged++;
  return { converged, ...cost };
}

async function furnish(folder: string, { files }: Pick<RunContext, "files">, inputs: Record<string, string>) {
  for (const [name, target] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await symlink(target, join(folder, name));
  }
  for (const [name, text] of Object.entries(inputs)) await writeFile(join(folder, name), text);
}

async function hasConverged(folder: string, keywords: Keywords): Promise<boolean> {
  const read = (name: string) => readFile(join(folder, name), "latin1").catch(() => "");
  const log = await read("log");
  const table = readFinalTable(log);
  if (table.length === 0) return false;
  const atmosphere = parseAtmosphere(Buffer.from(await read("fort.7")));
  const changeLog = new ChangeLog().add(await read("fort.9"));
  return judge({ ending: "exit", status: 0, stderr: "", log, keywords, changeLog, table, atmosphere })
    .converged;
}
