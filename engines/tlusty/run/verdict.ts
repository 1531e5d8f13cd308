import type { Keywords } from "../../../shared/domain/grid-spec.js";
import type { Symptom, Verdict } from "../../../shared/domain/model-result.js";
import { type Atmosphere, isPhysical } from "../input/atmosphere-file.js";
import { keywordValue } from "../input/keywords.js";
import { type ChangeLog, type FinalRow, finalMessage, readEcho } from "./outputs.js";
import type { ProgramRun } from "./run-program.js";

export const FLUX_TOLERANCE = 0.01;
/** Ng acceleration makes single iterations jump, so trends compare the best of this many. */
const TREND_ITERATIONS = 5;
/** Keywords that TLUSTY shows as it read them, and how coarsely it prints each. */
const ECHOED = { ND: 0, NITER: 0, IATREF: 0, HMIX0: 0.051, XGRAD: 0.0051 };

export interface Evidence extends Pick<ProgramRun, "ending" | "status" | "log" | "stderr"> {
  keywords: Keywords;
  changeLog: ChangeLog;
  table: FinalRow[];
  /** Absent if fort.7 is missing or cut short. */
  atmosphere: Atmosphere | undefined;
}

/** The largest relative error of the total flux; null if it is unknown or not finite. */
export function fluxErrorOf(table: FinalRow[]): number | null {
  const error = Math.max(...table.map((row) => Math.abs(row.fluxRatio - 1)));
  return Number.isFinite(error) ? error : null;
}

/** Judges a run by its changes, its finiteness and its flux. TLUSTY ends alike whether or not it converged. */
export function judge(evidence: Evidence): Verdict {
  const { changeLog, table, atmosphere, keywords, log } = evidence;
  const iterations = changeLog.history.length;
  const last = changeLog.history.at(-1) ?? Number.NaN;
  const cutShort = whyCutShort(evidence);
  if (cutShort) return cutShort;
  if (changeLog.notFiniteAt !== undefined) {
    return failed("not_finite", `The solution broke down into NaN in iteration ${changeLog.notFiniteAt}.`);
  }
  if (evidence.ending === "follower" || /STOP in \w+ after ITER/.test(log.slice(-1000))) {
    return failed("runaway", `The iterations diverged: ${describeChange(changeLog)}.`);
  }
  if (atmosphere && !isPhysical(atmosphere)) {
    return failed(
      "not_finite",
      "The model has temperatures, densities or populations that are negative or NaN.",
    );
  }
  const depths = table.length;
  const isWhole = changeLog.changes.at(-1)?.length === depths;
  if (evidence.status !== 0 || !isWhole || changeLog.endsMidIteration) {
    const when = iterations === 0 ? "before its first iteration ended" : `after iteration ${iterations}`;
    const said = finalMessage(log, evidence.stderr);
    return failed("stopped", `TLUSTY stopped ${when}, with no final model. Its last message: "${said}".`);
  }
  for (const [name, precision] of Object.entries(ECHOED)) {
    const shown = name in keywords ? readEcho(log, name) : undefined;
    if (shown !== undefined && Math.abs(shown - keywordValue(keywords, name)) > precision) {
      return failed("stopped", `TLUSTY did not take ${name}=${keywords[name]}: its log shows ${shown}.`);
    }
  }
  const limit = keywordValue(keywords, "CHMAX");
  if (!(last <= limit)) return whyUnconverged(changeLog, limit);
  if (atmosphere?.mass.length !== depths)
    return failed("stopped", "The model in fort.7 is missing or cut short.");
  const fluxError = fluxErrorOf(table);
  if (fluxError === null) return failed("not_finite", "The flux of the final model is not finite.");
  if (fluxError > FLUX_TOLERANCE) {
    const worst = table.find((row) => Math.abs(row.fluxRatio - 1) === fluxError);
    return failed(
      "flux",
      `The iterations settled, but flux is not conserved: it is off by ${brief(100 * fluxError)}% at Rosseland depth ${worst?.tauRoss} (${100 * FLUX_TOLERANCE}% is allowed).`,
    );
  }
  return { converged: true };
}

function whyCutShort({ ending, changeLog }: Evidence): Verdict | undefined {
  const when = `in iteration ${changeLog.history.length + 1}`;
  switch (ending) {
    case "aborted":
      return failed("interrupted", `The run was interrupted ${when}.`);
    case "killed":
      return failed(
        "interrupted",
        `TLUSTY was killed from outside ${when}; the machine may be out of memory.`,
      );
    case "hung":
      return failed("hung", `TLUSTY showed no progress ${when} for longer than STARGRID_SILENCE_S allows.`);
    case "time_limit":
      return failed("time_limit", `The run reached model.time_limit_s ${when}.`);
    default:
      return undefined;
  }
}

function whyUnconverged(changeLog: ChangeLog, limit: number): Verdict {
  const history = changeLog.history.map(Number);
  const span = Math.max(1, Math.min(TREND_ITERATIONS, Math.floor(history.length / 2)));
  const recent = Math.min(...history.slice(-span));
  const earlier = Math.min(...history.slice(-2 * span, -span));
  const state = `${describeChange(changeLog)} (${limit} is needed)`;
  if (recent < 0.7 * earlier && Number(history.at(-1)) < 1) {
    return failed("slow", `The iterations ran out while still converging: ${state}.`);
  }
  if (recent > 10 && recent > history.reduce((a, b) => Math.min(a, b)) * 10) {
    return failed("runaway", `The iterations diverged: ${state}.`);
  }
  return failed("stalled", `The iterations stalled or oscillate: ${state}.`);
}

function describeChange({ history, changes }: ChangeLog): string {
  const last = history.at(-1) ?? Number.NaN;
  const depths = changes.at(-1) ?? [];
  return `the largest relative change is ${brief(last)} in iteration ${history.length}, at depth ${depths.indexOf(last) + 1} of ${depths.length}`;
}

export function brief(value: number): string {
  return value >= 1e4 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

export function failed(symptom: Symptom, reason: string): Verdict {
  return { converged: false, symptom, reason };
}
