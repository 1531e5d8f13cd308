import { z } from "zod";
import { assumptionsOf } from "../../grids/description-summary.js";
import { attemptSchema } from "../../shared/domain/model-result.js";
import type { ChannelRecord, ModelRecord, PointRecord } from "../../shared/domain/records.js";
import { failureOf, progressOf, stateOf } from "../../shared/queue/channel.js";
import { groupBy, inBatches } from "../../shared/runtime/batches.js";
import { namesOnly, readExportedCsv, writeCsv } from "../csv-file.js";
import type { ExportJob, Format } from "../format.js";
import { ASSUMPTION_NAMES } from "../header.js";
import { axisValuesOf, BATCH, inOrder } from "../selection.js";

const COLUMNS = [
  ...`verdict spectrum reason engine convective attempts iterations last_change flux_error model_cpu_s
  spectrum_cpu_s reused_from node rec_id grid`.split(/\s+/),
  ...ASSUMPTION_NAMES,
];
const keptAttemptsSchema = z.array(attemptSchema).catch([]);

/** Without the noise of binary sums, such as 5.6899999999999995. */
const tidy = (value: number | null) => value && Number(value.toPrecision(10));

interface SpectrumSummary {
  model_id: string;
  recipe: string;
  cpu_s: number;
}

function modelCells(point: PointRecord, model: ModelRecord | undefined) {
  if (!model) {
    const failed = stateOf(point) === "failed";
    return {
      verdict: failed ? "failed" : "pending",
      reason: failed ? failureOf(point)?.reason : undefined,
      attempts: keptAttemptsSchema.parse(progressOf(point)?.data.attempts).length,
      model_cpu_s: tidy(progressOf(point)?.cpu_s ?? 0),
    };
  }
  return {
    verdict: model.imported ? "imported" : "converged",
    convective: model.convective,
    attempts: model.attempts.length,
    iterations: model.history.length,
    last_change: model.history.at(-1),
    flux_error: tidy(model.flux_error),
    model_cpu_s: tidy(model.cpu_s),
    reused_from: model.reused_from,
    node: model.node,
  };
}

function spectrumCells(
  model: ModelRecord | undefined,
  spectrum: SpectrumSummary | undefined,
  requests: ChannelRecord[] = [],
) {
  if (spectrum) return { spectrum: "done", spectrum_cpu_s: tidy(spectrum.cpu_s) };
  if (!model?.next_recipe) return {};
  const spectrum_cpu_s = tidy(requests.reduce((sum, request) => sum + (progressOf(request)?.cpu_s ?? 0), 0));
  return stateOf(model) === "failed"
    ? { spectrum: "failed", reason: failureOf(model)?.reason, spectrum_cpu_s }
    : { spectrum: "pending", spectrum_cpu_s };
}

/** A point with no model is described by what it asks for. Whether it needs convection is not known yet. */
async function assumptionCells(
  { grid, describer }: ExportJob,
  point: PointRecord,
  model: ModelRecord | undefined,
  spectrum: SpectrumSummary | undefined,
) {
  const asked = { recipe: grid.model_recipe, coords: point.coords, keywords: point.user_keywords };
  const description = await describer.model(
    model ?? asked,
    spectrum?.recipe ?? grid.spectrum_recipe ?? undefined,
  );
  return { ...assumptionsOf(description), ...(!model && { convection: undefined }) };
}

async function* rowsOf(job: ExportJob, points: PointRecord[]) {
  const { store, grid, query } = job;
  const $in = points.map(({ _id }) => _id);
  // The range of teff lets the index find the spectra of a batch.
  const teffs = points.map(({ params }) => params.teff);
  const near = { ...query, "params.teff": { $gte: Math.min(...teffs), $lte: Math.max(...teffs) } };
  const [models, requests, spectra] = await Promise.all([
    store.models.find({ _id: { $in }, _is_enable: 1 }).toArray(),
    store.requests.find({ model_id: { $in }, _is_enable: 1 }).toArray(),
    store.spectra
      .find({ ...near, model_id: { $in } })
      .project<SpectrumSummary>({ model_id: 1, recipe: 1, cpu_s: 1 })
      .toArray(),
  ]);
  const modelOf = new Map(models.map((model) => [model._id, model]));
  const requestsOf = groupBy(requests, ({ model_id }) => model_id);
  const spectrumOf = new Map(spectra.map((spectrum) => [spectrum.model_id, spectrum]));
  for (const point of points) {
    const model = modelOf.get(point._id);
    const spectrum = spectrumOf.get(point._id);
    const record = {
      ...axisValuesOf(grid, point),
      ...modelCells(point, model),
      ...spectrumCells(model, spectrum, requestsOf.get(point._id)),
      ...(await assumptionCells(job, point, model, spectrum)),
    };
    yield { record: { ...record, engine: grid.engine, rec_id: point.rec_id, grid: grid._id } };
  }
}

/** A row per point, failed and pending ones too. */
export const csv: Format = {
  results: "points",
  fileExtension: ".csv",
  async isEarlierExport(path, grid) {
    const table = await readExportedCsv(path, COLUMNS, ["grid"]);
    return table !== undefined && namesOnly(table.grid, grid);
  },
  write(job) {
    async function* records() {
      for await (const batch of inBatches(inOrder(job, job.store.points), BATCH)) yield* rowsOf(job, batch);
    }
    async function* rows() {
      for await (const { record } of job.track(records())) yield record;
    }
    return writeCsv(job.path, [...job.grid.axes, ...COLUMNS], rows());
  },
};
