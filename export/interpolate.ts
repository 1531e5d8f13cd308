import { blend } from "../analysis/blend.js";
import { leaveOneOut, type PointCheck } from "../analysis/leave-one-out.js";
import {
  type Observation,
  type ObservingPlan,
  observer,
  PADDED_NOTE,
  planObservation,
} from "../analysis/observe.js";
import { interpolationWeights } from "../analysis/weights.js";
import { findGrid, recordQuery } from "../grids/query.js";
import type { Store } from "../shared/db/store.js";
import type { EngineName } from "../shared/domain/grid-spec.js";
import { formatParams, type Params } from "../shared/domain/params.js";
import type { Spectrum } from "../shared/domain/spectrum.js";
import { InputError } from "../shared/runtime/errors.js";
import { cellAround } from "./cell-around.js";
import { type Fact, gridFacts, pointFacts } from "./header.js";
import {
  type ObservationOptions,
  observationSchema,
  parseOptions,
  type ValidateOptions,
  validateOptionsSchema,
  type Watch,
} from "./options.js";
import {
  changedMeanwhile,
  describeEmpty,
  describeMissing,
  type FinishedPoint,
  finishedPoints,
  type Selection,
  select,
  takeCensus,
  varyingAxes,
} from "./selection.js";
import { readStored } from "./stored-spectra.js";

export interface Interpolation {
  params: Params;
  spectrum: Spectrum;
  sources: { params: Params; weight: number }[];
  /** With `plan`, what `asciiBytes` and `fitsBytes` need. */
  facts: Fact[];
  plan: ObservingPlan;
  notes: string[];
}

export interface Validation {
  engine: EngineName;
  points: PointCheck[];
  notes: string[];
}

/** With `at`, the points may be only those that an interpolation there needs. */
async function openSpectra(selection: Selection, observation: Observation, at?: Record<string, number>) {
  const { store, grid, query } = selection;
  const [census, points, first] = await Promise.all([
    takeCensus(selection, "spectra"),
    at
      ? cellAround(selection, at).then((cell) => cell ?? finishedPoints(selection))
      : finishedPoints(selection),
    store.spectra.findOne(query),
  ]);
  if (!first) throw new InputError(describeEmpty(selection, "spectra", census));
  const plan = planObservation(observation, first);
  const observe = observer(plan);
  const load = async ({ id }: FinishedPoint) => {
    const record = await store.spectra.findOne({ _id: id });
    if (!record) throw changedMeanwhile(grid);
    return observe(await readStored(store, record), record);
  };
  const missing = describeMissing(census);
  const notes = [...(missing ? [`Not used: ${missing}.`] : []), ...(plan.padded ? [PADDED_NOTE] : [])];
  return { points, plan, load, notes };
}

/** The spectrum between a grid's points. An axis with one value may be left out of `at`. */
export async function interpolateGrid(
  store: Store,
  gridName: string,
  at: Record<string, number>,
  options: ObservationOptions = {},
): Promise<Interpolation> {
  const observation = parseOptions(observationSchema, options);
  const grid = await findGrid(store, gridName);
  recordQuery(grid, at);
  const { points, plan, load, notes } = await openSpectra(select(store, grid, {}), observation, at);
  const all = points.map((point) => point.params);
  const lacking = varyingAxes(grid.axes, all).filter((axis) => !(axis in at));
  if (lacking.length > 0) {
    throw new InputError(
      `Give a value for ${lacking.join(" and ")} too, as in ${formatParams({ ...all[0], ...at } as Params)}.`,
    );
  }
  const params = { ...all[0], ...at } as Params;
  const weights = interpolationWeights(points, params);
  const parts = [];
  for (const { point, weight } of weights) parts.push({ spectrum: await load(point), weight });
  const marks = {
    convective: weights.some(({ point }) => point.convective),
    imported: weights.some(({ point }) => point.imported),
  };
  if (marks.convective) notes.push("It rests on a model that is marked as convectively unstable.");
  const sources = weights.map(({ point, weight }) => ({ params: point.params, weight }));
  const facts = [
    ...gridFacts(grid._id, grid.engine, plan),
    ...pointFacts(params, marks),
    { name: "interpolated", card: "INTERPOL", value: true },
    ...sources.map((source, i) => ({
      name: `from${i + 1}`,
      value: `${formatParams(source.params)} weight=${source.weight.toFixed(6)}`,
    })),
  ];
  return { params, spectrum: blend(parts), sources, facts, plan, notes };
}

/** Leaves out each spectrum in turn, and compares it with the one interpolated in its place. */
export async function validateGrid(
  store: Store,
  gridName: string,
  options: ValidateOptions = {},
  { onProgress, signal }: Watch = {},
): Promise<Validation> {
  const { filter, ...observation } = parseOptions(validateOptionsSchema, options);
  const grid = await findGrid(store, gridName);
  const { points, load, notes } = await openSpectra(select(store, grid, filter), observation);
  const checks = await leaveOneOut(points, load, (done, total) => {
    signal?.throwIfAborted();
    onProgress?.(done, total);
  });
  if (checks.every(({ errors }) => errors.length === 0)) {
    throw new InputError(
      "No spectrum lies between others, so none can be left out. An axis needs three values.",
    );
  }
  return { engine: grid.engine, points: checks, notes };
}
