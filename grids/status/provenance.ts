import { z } from "zod";
import type { Store } from "../../shared/db/store.js";
import { attemptSchema, unfinishedRunSchema } from "../../shared/domain/model-result.js";
import { formatParams, type ParamFilter, paramsSchema } from "../../shared/domain/params.js";
import {
  type ChannelRecord,
  failureSchema,
  fileRefSchema,
  type GridRecord,
  type ModelRecord,
  modelRecordSchema,
  type PointRecord,
  spectrumRecordSchema,
} from "../../shared/domain/records.js";
import {
  claimOf,
  crashesOf,
  FIELD,
  failureOf,
  progressOf,
  STEP_STATES,
  stateOf,
} from "../../shared/queue/channel.js";
import { InputError, NotFoundError } from "../../shared/runtime/errors.js";
import { findGrid, recordQuery } from "../query.js";

export const stepStateSchema = z.enum(STEP_STATES);

const stepSchema = z.object({
  state: stepStateSchema,
  /** The node that is running it. */
  node: z.string().optional(),
  failure: failureSchema.optional(),
  crashes: z.number(),
  cpu_s: z.number(),
  recipe: z.string().optional(),
  /** The result's files, or those kept of unfinished or failed work. */
  files: z.array(fileRefSchema),
});

/** All that is known of one point. */
export const provenanceSchema = z.object({
  grid: z.string(),
  rec_id: z.string(),
  params: paramsSchema,
  model: stepSchema.extend({
    attempts: z.array(attemptSchema),
    unfinished_run: unfinishedRunSchema.optional(),
    result: modelRecordSchema.optional(),
  }),
  /** Absent until there is a model, and in a grid without spectra. */
  spectrum: stepSchema.extend({ result: spectrumRecordSchema.optional() }).optional(),
});
export type Provenance = z.infer<typeof provenanceSchema>;

/** The one point of a grid that passes the filter. */
export async function findPoint(store: Store, name: string, filter: ParamFilter): Promise<PointRecord> {
  const grid = await findGrid(store, name);
  const [point, ...others] = await store.points.find(recordQuery(grid, filter)).limit(6).toArray();
  if (!point) {
    const example = await store.points.findOne(recordQuery(grid));
    const hint = example
      ? `One that it has is ${formatParams(example.params)}.`
      : "It has not been expanded yet.";
    throw new NotFoundError(`The grid "${name}" has no such point. ${hint}`);
  }
  if (others.length > 0) {
    const exact = await pointWithOnly(store, grid, filter);
    if (exact) return exact;
    const matches = [point, ...others].map(({ params }) => `\n  ${formatParams(params)}`);
    throw new InputError(`Several points of "${name}" match. Give every axis, as in:${matches.join("")}`);
  }
  return point;
}

/** The point that has just these values and no other axis. A computed one goes before a model imported there. */
async function pointWithOnly(store: Store, grid: GridRecord, filter: ParamFilter) {
  if (!Object.values(filter).every((wanted) => typeof wanted === "number")) return undefined;
  const absent = grid.axes
    .filter((axis) => !(axis in filter))
    .map((axis) => [`params.${axis}`, { $exists: false }]);
  const points = await store.points
    .find({ ...recordQuery(grid, filter), ...Object.fromEntries(absent) })
    .toArray();
  return points.find(({ next_recipe }) => next_recipe !== null) ?? points[0];
}

export async function provenanceOf(store: Store, point: PointRecord): Promise<Provenance> {
  const model = (await store.models.findOne({ _id: point._id })) ?? undefined;
  const saved = model ? undefined : progressOf(point)?.data;
  const kept = attemptSchema.array().safeParse(saved?.attempts).data;
  const provenance: Provenance = {
    grid: point.grid,
    rec_id: point._id,
    params: point.params,
    model: {
      ...describeStep(point, model),
      attempts: model?.attempts ?? kept ?? [],
      unfinished_run: unfinishedRunSchema.safeParse(saved?.unfinished).data,
    },
  };
  const request = model && (await shownRequest(store, model));
  if (request)
    provenance.spectrum = describeStep(
      request,
      (await store.spectra.findOne({ _id: request._id })) ?? undefined,
    );
  return provenance;
}

/** Of a model's spectra, one that failed if any did. */
async function shownRequest(store: Store, { _id, revision, _is_enable }: ModelRecord) {
  const current = { model_id: _id, revision: { $gte: revision }, _is_enable };
  return store.requests.findOne(current, { sort: { [FIELD.state]: -1, _id: 1 } });
}

function describeStep<Result extends Pick<ModelRecord, "cpu_s" | "files" | "recipe">>(
  source: ChannelRecord,
  result: Result | undefined,
) {
  const work = result ?? progressOf(source);
  return {
    state: stateOf(source),
    node: claimOf(source)?.node,
    failure: failureOf(source),
    crashes: crashesOf(source),
    cpu_s: work?.cpu_s ?? 0,
    recipe: source.next_recipe ?? result?.recipe,
    files: work?.files ?? [],
    result,
  } as const;
}
