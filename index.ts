import { observer, planObservation } from "./analysis/observe.js";
import { type ObservationOptions, observationSchema, parseOptions } from "./export/options.js";
import { inOrder, select } from "./export/selection.js";
import { readStored } from "./export/stored-spectra.js";
import { findGrid } from "./grids/query.js";
import { allGridStatuses, type GridStatus, gridStatus } from "./grids/status/status.js";
import { localInputs, readGridFile } from "./grids/submit/check.js";
import { prepareSubmission, type Submitted, submitGrid } from "./grids/submit/submit.js";
import { openStore } from "./shared/db/store.js";
import { type ParamFilter, paramFilterSchema } from "./shared/domain/params.js";
import type { ModelRecord, SpectrumRecord } from "./shared/domain/records.js";
import type { Spectrum } from "./shared/domain/spectrum.js";
import { InputError } from "./shared/runtime/errors.js";
import { readSettings } from "./shared/runtime/settings.js";

export {
  InputError,
  NotFoundError,
  OperationalError,
  OperationalError as Fault,
} from "./shared/runtime/errors.js";
export type { GridStatus, ModelRecord, ObservationOptions, ParamFilter, Spectrum, SpectrumRecord, Submitted };

export interface Project {
  /** Hands a grid file to the pipeline, as `stargrid submit` does. Workers elsewhere compute it. */
  submit(path: string): Promise<Submitted & { warnings: string[] }>;
  grids(): Promise<GridStatus[]>;
  status(grid: string): Promise<GridStatus>;
  /** A grid's current records in the order of its axes, the last one fastest. */
  models(grid: string, filter?: ParamFilter): AsyncIterable<ModelRecord>;
  spectra(grid: string, filter?: ParamFilter): AsyncIterable<SpectrumRecord>;
  /** The spectrum as it is stored or, with options, broadened and sampled as in an export. */
  readSpectrum(record: SpectrumRecord, options?: ObservationOptions): Promise<Spectrum>;
  /** Closes the connections. The local servers stop with their last user. */
  close(): Promise<void>;
}

/** Opens the project that the environment names, as a command would. `variables` go before the environment's. */
export async function connect(variables: Record<string, string | undefined> = {}): Promise<Project> {
  const store = await openStore(readSettings({ ...process.env, ...variables }));
  const { tlusty } = store.settings;
  async function selection(grid: string, filter: ParamFilter = {}) {
    const mistake = paramFilterSchema.safeParse(filter).error?.issues[0];
    if (mistake) throw new InputError(`The filter on ${String(mistake.path[0])}: ${mistake.message}.`);
    return select(store, await findGrid(store, grid), filter);
  }
  return {
    async submit(path) {
      const text = await readGridFile(path);
      const submission = await prepareSubmission(text, path, localInputs(path, tlusty), tlusty);
      return { ...(await submitGrid(store, submission)), warnings: submission.checked.warnings };
    },
    grids: () => allGridStatuses(store),
    status: (grid) => gridStatus(store, grid),
    async *models(grid, filter) {
      yield* inOrder(await selection(grid, filter), store.models);
    },
    async *spectra(grid, filter) {
      yield* inOrder(await selection(grid, filter), store.spectra);
    },
    async readSpectrum(record, options) {
      const plan = options && planObservation(parseOptions(observationSchema, options), record);
      const stored = await readStored(store, record);
      return plan ? observer(plan)(stored, record) : stored;
    },
    close: () => store.close(),
  };
}
