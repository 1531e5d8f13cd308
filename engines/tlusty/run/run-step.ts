import type { Diagnostics, Verdict } from "../../../shared/domain/model-result.js";
import type { Params } from "../../../shared/domain/params.js";
import { InputError } from "../../../shared/runtime/errors.js";
import type { RunContext, StepRequest, StepResult } from "../../engine.js";
import { isConvective } from "../../physics/convection.js";
import { whyBeyondEddington } from "../../physics/eddington.js";
import {
  type Atmosphere,
  formatAtmosphere,
  isPhysical,
  parseAtmosphere,
  reshapeAtmosphere,
  STRUCTURE_COLUMNS,
} from "../input/atmosphere-file.js";
import { keywordsOfRun, keywordValue } from "../input/keywords.js";
import { levelCount, modelSettingsSchema } from "../input/model-settings.js";
import { writeInput } from "../input/write-input.js";
import { TLUSTY_PROGRAM } from "../installation.js";
import { ChangeLog, type FinalRow, readFinalTable } from "./outputs.js";
import { runProgram } from "./run-program.js";
import { fluxErrorOf, judge } from "./verdict.js";
import type { Follower } from "./watchdog.js";

const MODEL = "fort.7";
const START = "fort.8";
const CHANGES = "fort.9";
/** With convection on, TLUSTY's default scheme diverges from a grey start, and mostly in NLTE too. */
const CONVECTION_NUMERICS = { lte: { IFRYB: 1, IDLST: 0, ITEK: 200, IACC: 200 }, nlte: { ICONV: 3 } };

/** Runs TLUSTY once, and judges what it wrote. */
export async function runStep(request: StepRequest, context: RunContext): Promise<StepResult> {
  const { params, step, start } = request;
  const settings = modelSettingsSchema.parse(context.settings);
  const own = { ...request.userKeywords, ...step.keywords };
  const convects = keywordValue({ ...settings.keywords, ...own }, "HMIX0") > 0;
  const tuning = { ...(convects && CONVECTION_NUMERICS[step.lte ? "lte" : "nlte"]), ...request.tuning };
  const keywords = keywordsOfRun(settings, params, own, tuning);
  const run = await runProgram(
    {
      program: TLUSTY_PROGRAM,
      inputs: {
        ...writeInput(settings.deck, params, { lte: step.lte, grey: !start, lines: step.lines }, keywords),
        ...(start && { [START]: fitStart(start, keywordValue(keywords, "ND"), levelCount(settings.deck)) }),
      },
      outputs: [MODEL, CHANGES],
      follower: followChanges(request),
      // gfortran's usual buffer would hold back fort.9 for two iterations.
      env: { GFORTRAN_FORMATTED_BUFFER_SIZE: "2048" },
    },
    context,
  );
  const { [MODEL]: model, [CHANGES]: changes } = run.outputs;
  const changeLog = new ChangeLog().add(changes?.toString("latin1") ?? "");
  const table = readFinalTable(run.log);
  const atmosphere = model && parseIfWhole(model);
  const fluxError = fluxErrorOf(table);
  const verdict = blameEddington(judge({ ...run, keywords, changeLog, table, atmosphere }), params);
  return {
    verdict,
    ...(atmosphere && isPhysical(atmosphere) && { atmosphere: portable(model, atmosphere) }),
    keywords,
    history: changeLog.history,
    fluxError,
    convective: fluxError !== null && isConvective(table, 10 ** (params.loghe ?? -Infinity)),
    ...(fluxError !== null && { diagnostics: diagnosticsOf(table, changeLog) }),
    cpuS: run.cpuS,
    wallS: run.wallS,
    archive: { ...run.archive, ...(changes && { "output.9": changes }) },
  };
}

function headerOf(model: Uint8Array): number[] {
  return new TextDecoder().decode(model.subarray(0, 80)).trim().split(/\s+/, 2).map(Number);
}

/** TLUSTY stops at another number of depths, and silently misreads another number of levels. */
function fitStart(start: Uint8Array, depths: number, levels: number): Uint8Array {
  const [hasDepths, hasColumns] = headerOf(start);
  const full = STRUCTURE_COLUMNS + levels;
  if (hasDepths === depths && (hasColumns === full || hasColumns === STRUCTURE_COLUMNS)) return start;
  const seed = parseAtmosphere(start);
  return formatAtmosphere(reshapeAtmosphere(seed, depths, seed.columns === full ? full : STRUCTURE_COLUMNS));
}

/** TLUSTY's own bytes, unless they have the negative NUMPAR that older programs cannot read. */
function portable(model: Uint8Array, atmosphere: Atmosphere): Uint8Array {
  return headerOf(model)[1] === atmosphere.columns ? model : formatAtmosphere(atmosphere);
}

function parseIfWhole(model: Uint8Array): Atmosphere | undefined {
  try {
    return parseAtmosphere(model);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function followChanges({ isHopeless }: StepRequest): Follower {
  const changeLog = new ChangeLog();
  return {
    file: CHANGES,
    shouldEnd(piece) {
      const seen = changeLog.history.length;
      const { history, notFiniteAt } = changeLog.add(piece);
      if (notFiniteAt !== undefined) return true;
      return history.length > seen && (isHopeless?.(history.map(Number)) ?? false);
    },
  };
}

function blameEddington(verdict: Verdict, params: Params): Verdict {
  const reason =
    verdict.converged || verdict.symptom === "interrupted" ? undefined : whyBeyondEddington(params);
  return reason ? { converged: false, symptom: "eddington", reason } : verdict;
}

function diagnosticsOf(table: FinalRow[], { changes }: ChangeLog): Diagnostics {
  return {
    mass_g_cm2: table.map((row) => row.massGCm2),
    tau_ross: table.map((row) => row.tauRoss),
    temperature_k: table.map((row) => row.temperatureK),
    flux_error: table.map((row) => Number((row.fluxRatio - 1).toPrecision(4))),
    changes,
  };
}
