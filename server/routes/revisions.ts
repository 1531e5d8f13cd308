import { z } from "zod";
import { applyPlan } from "../../grids/submit/apply-plan.js";
import { submittedSchema } from "../../grids/submit/change-schema.js";
import { planRestore } from "../../grids/submit/plan.js";
import {
  currentInputs,
  gridFileAt,
  gridInputsSchema,
  listRevisions,
  revisionSchema,
} from "../../grids/submit/revisions.js";
import { route } from "../route.js";
import { inGrid } from "./grids.js";

const atRevision = inGrid.extend({ revision: z.coerce.number().int().positive() });

export const revisionRoutes = [
  route({
    method: "get",
    path: "/api/grids/{grid}/inputs",
    role: "read",
    summary: "The current revision's number, its grid file and the hashes of the files that this names",
    params: inGrid,
    answer: gridInputsSchema,
    handle: ({ store, params }) => currentInputs(store, params.grid),
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}/revisions",
    role: "read",
    summary: "A grid's revisions, oldest first",
    params: inGrid,
    answer: z.object({ revisions: z.array(revisionSchema) }),
    handle: async ({ store, params }) => ({ revisions: await listRevisions(store, params.grid) }),
  }),
  route({
    method: "get",
    path: "/api/grids/{grid}/revisions/{revision}",
    role: "read",
    summary: "The grid file of a revision",
    params: atRevision,
    answer: z.object({ text: z.string() }),
    handle: async ({ store, params }) => ({ text: await gridFileAt(store, params.grid, params.revision) }),
  }),
  route({
    method: "post",
    path: "/api/grids/{grid}/revisions/{revision}/check",
    role: "control",
    summary: "What restoring a revision would change",
    params: atRevision,
    answer: submittedSchema.pick({ change: true, changes: true }),
    async handle({ store, params }) {
      const { change, changes } = await planRestore(store, params.grid, params.revision);
      return { change, changes };
    },
  }),
  route({
    method: "post",
    path: "/api/grids/{grid}/revisions/{revision}/restore",
    role: "control",
    summary: "Return a grid to a revision, with its programs and results",
    params: atRevision,
    answer: submittedSchema,
    async handle({ store, recent, params }) {
      const plan = await planRestore(store, params.grid, params.revision);
      return applyPlan(store, plan).finally(() => recent.forget());
    },
  }),
];
