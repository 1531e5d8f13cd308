import { once } from "node:events";
import type { Finding } from "../grids/doctor/finding.js";
import { type Checks, invariants } from "../grids/doctor/invariants.js";
import { checkFolders, checkInstallation } from "../grids/doctor/machine.js";
import { checkRedis } from "../grids/doctor/pipeline.js";
import { InputError, isConnectionError, messageOf, OperationalError } from "../shared/runtime/errors.js";
import { readSettings } from "../shared/runtime/settings.js";
import { patrolSniffer } from "../sniffers/patrol/patrol.js";
import { sniffOnce } from "../sniffers/sniffer.js";
import { Exit } from "./exit.js";
import { interruptSignal } from "./interrupt.js";
import { printJson } from "./status-text.js";
import { withStore } from "./with-store.js";

export interface ExamineOptions {
  mend?: boolean;
  quick?: boolean;
  json?: boolean;
}

type Line = Omit<Finding, "level" | "mend"> & { check: string; level: Finding["level"] | "mended" };

/** Runs every check, printing each as it ends. The exit status is 1 if a fault remains. */
export async function examine({ mend, quick = false, json }: ExamineOptions): Promise<void> {
  const settings = readSettings();
  const lines: Line[] = [];
  // Reading every file may take hours, and must not keep Ctrl-C waiting.
  const interrupted = once(interruptSignal(), "abort").then(() => Promise.reject(interruptSignal().reason));
  const run = async (checks: Checks) => {
    for (const [check, look] of Object.entries(checks)) {
      const looking = mend ? mendAll(look) : look();
      const found = (await Promise.race([looking, interrupted])).map(({ level, problem, advice }) => ({
        check,
        level,
        problem,
        advice,
      }));
      lines.push(...found);
      if (!json) console.log(found.map(describe).join("\n") || `ok      ${check}`);
    }
  };
  await run({ settings: () => checkFolders(settings), runtime: () => checkInstallation(settings) });
  try {
    await withStore(async (store, signal) => {
      await run({ servers: () => checkRedis(store) });
      if (lines.some(({ check }) => check === "servers")) return;
      if (mend) await sniffOnce(store, patrolSniffer(store), signal);
      await run(invariants(store, { quick }));
    });
  } catch (error) {
    if (!(error instanceof OperationalError || error instanceof InputError || isConnectionError(error)))
      throw error;
    const advice = "Check that the servers run, and STARGRID_MONGO_URL and STARGRID_REDIS_URL.";
    await run({ servers: async () => [{ level: "fault", problem: messageOf(error), advice }] });
  }
  const faults = lines.filter(({ level }) => level === "fault").length;
  if (json) printJson({ faults, findings: lines });
  if (faults > 0) process.exitCode = Exit.Failed;
}

/** Returns what was mended, and then what is left. */
async function mendAll(look: () => Promise<Finding[]>): Promise<Omit<Line, "check">[]> {
  const before = await look();
  const mendable = before.filter(({ mend }) => mend);
  if (mendable.length === 0) return before;
  for (const { mend } of mendable) await mend?.();
  const left = await look();
  const mended = mendable.filter(({ problem }) => !left.some((finding) => finding.problem === problem));
  return [...mended.map((finding) => ({ ...finding, level: "mended" as const })), ...left];
}

function describe({ check, level, problem, advice }: Line): string {
  const text = level === "mended" ? problem : `${problem}\n${advice}`;
  return `${(level === "fault" ? "FAULT" : level).padEnd(8)}${check}: ${text.replaceAll("\n", `\n${" ".repeat(8)}`)}`;
}
