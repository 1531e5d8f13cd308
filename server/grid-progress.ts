import { z } from "zod";
import { pointsPerHour } from "../grids/status/pace.js";
import { gridStatus, gridStatusSchema } from "../grids/status/status.js";
import { NotFoundError } from "../shared/runtime/errors.js";
import type { Services } from "./services.js";

export const gridProgressSchema = gridStatusSchema.extend({
  points_per_hour: z
    .number()
    .nullable()
    .describe("The recent rate. Null unless the grid is running and has results."),
  time_left_s: z.number().nullable(),
});
export type GridProgress = z.infer<typeof gridProgressSchema>;

type Sources = Pick<Services, "store" | "recent">;

export async function gridProgress({ store, recent }: Sources, name: string): Promise<GridProgress> {
  const status = await recent.get(["status", name], () => gridStatus(store, name));
  const moving = (status.state === "running" || status.state === "expanding") && !status.blocked;
  const rate = moving ? await recent.get(["pace", name], () => pointsPerHour(store, name)) : null;
  const left = Math.max(0, status.points - status.finished);
  return { ...status, points_per_hour: rate, time_left_s: rate && Math.round((3600 * left) / rate) };
}

/** In the order of submission. */
export async function allGridProgress(sources: Sources): Promise<GridProgress[]> {
  const grids = await sources.store.grids
    .find({ _is_enable: 1 }, { projection: { _id: 1 } })
    .sort({ submitted_at: 1 })
    .toArray();
  const unlessDeleted = (error: unknown) => {
    if (error instanceof NotFoundError) return [];
    throw error;
  };
  return (await Promise.all(grids.map(({ _id }) => gridProgress(sources, _id).catch(unlessDeleted)))).flat();
}
