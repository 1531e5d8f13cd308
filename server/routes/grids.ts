import { z } from "zod";
import { pauseGrid, restartGrid, resumeGrid, retryGrid, stopGrid } from "../../grids/control/control.js";
import { deleteGrid } from "../../grids/control/delete.js";
import { findGrid } from "../../grids/query.js";
import { failureKindSchema, failureKinds } from "../../grids/status/failure-kinds.js";
import { failedPointSchema, failedPoints } from "../../grids/status/failures.js";
import { gridMapSchema, mapGrid } from "../../grids/status/grid-map.js";
import { gridFileAt } from "../../grids/submit/revisions.js";
import type { Store } from "../../shared/db/store.js";
import { gridNameSchema } from "../../shared/domain/grid-spec.js";
import type { ParamFilter } from "../../shared/domain/params.js";
import { allGridProgress, gridProgress, gridProgressSchema } from "../grid-progress.js";
import { type Call, DONE, doneSchema, route } from "../route.js";

export const inGrid = z.object({ grid: gridNameSchema });

export function limitSchema(usual: number, most: number) {
  return z.coerce.number().int().min(1).max(most).default(usual);
}

function control(action: string, summary: string, act: (store: Store, grid: string) => Promise<void>) {
  const path = "/api/grids/{grid}";
  return route({
    ...(action === "delete" ? { method: action, path } : { method: "post", path: `${path}/${action}` }),
    role: "control",
    summary,
    params: inGrid,
    answer: doneSchema,
    async handle({ store, recent, params }) {
      await act(store, params.grid).finally(() => recent.forget());
      return DONE;
    },
  });
}

/** A view that reads every point. It is cached while the grid runs, and read again as soon as the grid's state changes. */
async function detail<T>(
  call: Call<z.infer<typeof inGrid>>,
  view: string,
  read: (store: Store, grid: string, filter: ParamFilter) => Promise<T>,
): Promise<T> {
  const { store, recent, params, filter } = call;
  const { grid, state, running } = await gridProgress(call, params.grid);
  const phase = state === "running" || state === "expanding" ? state : [state, running];
  return recent.get([view, grid, filter, phase], () => read(store, grid, filter));
}

export const gridRoutes = [
  route({
    method: "get",
    path: "/api/grids",
    role: "read",
    summary: "Every grid's progress",
    answer: z.object({ grids: z.array(gridProgressSchema) }),
    handle: async (call) => ({ grids: await allGridProgress(call) }),
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}",
    role: "read",
    summary: "One grid's progress",
    params: inGrid,
    answer: gridProgressSchema,
    handle: (call) => gridProgress(call, call.params.grid),
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}/source",
    role: "read",
    summary: "The grid file, as it was submitted",
    params: inGrid,
    answer: ["text/plain"],
    async handle({ store, params, response }) {
      response.type("text").send(await gridFileAt(store, params.grid));
    },
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}/map",
    role: "read",
    summary: "The state, CPU time and flux error of every point, in columns",
    params: inGrid,
    filtered: true,
    answer: gridMapSchema,
    handle: (call) => detail(call, "map", mapGrid),
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}/failures",
    role: "read",
    summary: "Failures by kind, with examples",
    params: inGrid,
    answer: z.object({ kinds: z.array(failureKindSchema) }),
    handle: async (call) => ({ kinds: await detail(call, "failures", failureKinds) }),
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}/failed-points",
    role: "read",
    summary: "The first failed points",
    params: inGrid,
    query: z.strictObject({ limit: limitSchema(200, 10_000) }),
    answer: z.object({ failures: z.array(failedPointSchema) }),
    handle: async ({ store, params, query }) => ({
      failures: await failedPoints(store, (await findGrid(store, params.grid))._id, query.limit),
    }),
  }),
  control("pause", "Start no more of a grid's work", pauseGrid),
  control("resume", "Go on with a paused grid", resumeGrid),
  control("stop", "End a grid, keeping its results", stopGrid),
  control("restart", "Go on with a stopped grid", async (store, name) =>
    restartGrid(store, (await findGrid(store, name))._id),
  ),
  control("delete", "Delete a grid and its results", deleteGrid),
  route({
    method: "post",
    path: "/api/grids/{grid}/retry",
    role: "control",
    summary: "Make failed points ready again",
    params: inGrid,
    filtered: true,
    query: z.strictObject({ kind: z.string().optional().describe("Only failures of this kind.") }),
    answer: z.object({ retried: z.number() }),
    handle: async ({ store, recent, params, filter, query }) => ({
      retried: await retryGrid(store, params.grid, filter, query.kind).finally(() => recent.forget()),
    }),
  }),
];
