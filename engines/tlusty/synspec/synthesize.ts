import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Keywords } from "../../../shared/domain/grid-spec.js";
import { InputError, messageOf, NodeFault } from "../../../shared/runtime/errors.js";
import type { RunContext, SpectrumRequest, SpectrumResult } from "../../engine.js";
import { formatAtmosphere, parseAtmosphere, STRUCTURE_COLUMNS } from "../input/atmosphere-file.js";
import { type Deck, levelCount } from "../input/model-settings.js";
import { writeInput } from "../input/write-input.js";
import { SYNSPEC_PROGRAM } from "../installation.js";
import { lastWords } from "../run/outputs.js";
import { type ProgramRequest, type ProgramRun, runProgram } from "../run/run-program.js";
import { composition, elementsOf, explicitTrace } from "./composition.js";
import { fort19 } from "./fort19.js";
import { fittedToLines, formatFort55, formatFort56 } from "./fort55.js";
import { HELIUM_TABLE, heliumTableUpTo, lineFormingDensity } from "./helium-table.js";
import { readOutput } from "./read-output.js";
import { LINE_LIST, type SynspecSettings, synspecSettingsSchema } from "./settings.js";

const MODEL = "fort.8";
const LINES = "fort.19";
const FLUX = "fort.7";
const CONTINUUM = "fort.17";
/** The archive of a good run leaves out a list longer than this, which would else be stored for every point. */
const ARCHIVED_LIST_BYTES = 256 * 1024;
/** SYNSPEC misreads these: it renormalises wrongly to another reference atom, and the others override `fort.55`. */
const TLUSTY_ONLY = ["IATREF", "INTRPL", "ICHANG"];

const ENDINGS: Record<Exclude<ProgramRun["ending"], "exit">, string> = {
  aborted: "was interrupted",
  follower: "was interrupted",
  killed: "was killed, perhaps for lack of memory",
  hung: "hung",
  time_limit: "reached the time limit",
};

/** What the last run of TLUSTY was given. */
interface ModelInput {
  deck: Deck;
  keywords: Keywords;
  lte: boolean;
}

/** Runs SYNSPEC once. */
export async function synthesize(
  request: SpectrumRequest,
  context: RunContext,
  model: ModelInput,
): Promise<SpectrumResult> {
  const asked = synspecSettingsSchema.parse(context.settings.synspec);
  const elements = elementsOf(model.deck, asked);
  const settings = fittedToLines(asked, elements);
  const mixture = composition(model.deck, request.params, settings.abundances);
  let inputs: ProgramRequest["inputs"];
  try {
    inputs = inputsOf({ ...request, params: mixture.params }, settings, { ...model, deck: mixture.deck });
  } catch (error) {
    if (error instanceof InputError) return { reason: error.message, cpuS: 0, archive: {} };
    throw error;
  }
  const { [HELIUM_TABLE]: heliumTable, ...otherFiles } = context.files;
  const ownTable = heliumTable && (await denseHeliumTable(heliumTable, request));
  if (ownTable) inputs[HELIUM_TABLE] = ownTable;
  const lines = fort19(settings, context.files[LINE_LIST], elements, mixture.markerLogShare);
  return withLineList(lines, context, async (list) => {
    const run = await runProgram(
      {
        program: SYNSPEC_PROGRAM,
        inputs,
        // Version 51 reads this table from a unit that it never opens.
        aliases: heliumTable ? { "fort.67": HELIUM_TABLE } : {},
        outputs: [FLUX, CONTINUUM],
        env: { GFORTRAN_UNBUFFERED_PRECONNECTED: "n" },
      },
      { ...context, files: { ...(ownTable ? otherFiles : context.files), [LINES]: list } },
    );
    const result = resultOf(run, settings);
    const failed = "reason" in result && run.ending !== "aborted";
    const keepsList = failed || (await stat(list)).size <= ARCHIVED_LIST_BYTES;
    const archive = { ...run.archive, ...(keepsList && { [LINES]: await readFile(list) }) };
    return { ...result, cpuS: run.cpuS, archive };
  });
}

function inputsOf(request: SpectrumRequest, settings: SynspecSettings, model: ModelInput) {
  const atmosphere = parseAtmosphere(request.atmosphere);
  const depths = atmosphere.mass.length;
  const populations = atmosphere.columns - STRUCTURE_COLUMNS;
  // Given none, SYNSPEC 51 fails to compute LTE populations, and writes nonsense with no complaint.
  if (populations !== levelCount(model.deck)) {
    throw new InputError(
      `The model has ${populations} level populations, and SYNSPEC needs the ${levelCount(model.deck)} of its atoms. It can still seed a model of your own.`,
    );
  }
  const explicit = explicitTrace(model.deck, settings.abundances);
  if (explicit)
    throw new InputError(`${explicit} has levels in this model, so spectrum.abundances cannot change it.`);
  const { params } = request;
  const keywords = Object.entries(model.keywords).filter(([name]) => !TLUSTY_ONLY.includes(name));
  const flags = { lte: model.lte, grey: false, lines: true };
  const changes = settings.abundanceChanges;
  return {
    // SYNSPEC sets abundances at ND depths, before it reads the model. Only version 54 has molecules by default.
    ...writeInput(model.deck, params, flags, { ...Object.fromEntries(keywords), ND: depths, IFMOL: 0 }),
    [MODEL]: formatAtmosphere(atmosphere),
    "fort.55": formatFort55(settings, depths, settings.vturb ?? params.vturb ?? 0),
    ...(changes.length > 0 && { "fort.56": formatFort56(changes) }),
  };
}

async function denseHeliumTable(path: string, { atmosphere, params }: SpectrumRequest) {
  const electrons = lineFormingDensity(parseAtmosphere(atmosphere), params.teff);
  return heliumTableUpTo(await readFile(path, "latin1"), electrons);
}

async function withLineList<T>(
  text: AsyncIterable<string>,
  { scratch }: RunContext,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const fault = (error: unknown): never => {
    throw new NodeFault(`Cannot write a line list in ${scratch}: ${messageOf(error)}`, { cause: error });
  };
  const folder = await mkdtemp(join(scratch, "lines-")).catch(fault);
  try {
    const path = join(folder, LINES);
    await writeFile(path, text).catch(fault);
    return await use(path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function resultOf(run: ProgramRun, settings: SynspecSettings) {
  if (run.ending !== "exit") {
    return { reason: `SYNSPEC ${ENDINGS[run.ending]}`, interrupted: run.ending === "killed" };
  }
  const text = (name: string) => run.outputs[name]?.toString("latin1") ?? "";
  const output = readOutput(text(FLUX), text(CONTINUUM), settings);
  if ("spectrum" in output && run.status === 0)
    return { ...output, range: settings.range, medium: settings.medium };
  const reason = "reason" in output ? output.reason : `SYNSPEC ended with status ${run.status}`;
  const hasStopped = run.status !== 0 || text(FLUX) === "";
  return { reason: hasStopped ? `${reason}. Its last words: ${lastWords(run.log, run.stderr)}` : reason };
}
