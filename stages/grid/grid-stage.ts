import { readFile } from "node:fs/promises";
import type { GridSpec } from "../../shared/domain/grid-spec.js";
import { GridFile, type GridPoint, type GridRecord } from "../../shared/domain/records.js";
import { DamagedFile } from "../../shared/runtime/errors.js";
import type { Stage } from "../stage.js";
import { expand } from "./expand.js";

const POINTS_AT_ONCE = 2000;

/** Stores a grid's points in batches. Their ids are deterministic, so starting over does no harm. */
export const gridStage: Stage<GridRecord> = async ({ record, context, services }) => {
  const path = context.files[GridFile.Spec];
  if (!path)
    throw new DamagedFile(`The grid "${record._id}" has no stored ${GridFile.Spec}. Submit it again.`);
  const spec: GridSpec = JSON.parse(await readFile(path, "utf8"));
  const done = { data: {}, cpu_s: 0, files: [] };
  let batch: GridPoint[] = [];
  for (const point of expand(spec)) {
    if (batch.push(point) < POINTS_AT_ONCE) continue;
    if (!(await services.addPoints(record._id, record.revision, batch))) return done;
    context.signal.throwIfAborted();
    batch = [];
  }
  await services.addPoints(record._id, record.revision, batch);
  return done;
};
