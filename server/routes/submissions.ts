import { z } from "zod";
import { importModels, importReportSchema } from "../../grids/import/import.js";
import { submittedSchema } from "../../grids/submit/change-schema.js";
import { checkReportSchema, reportPlan, serverCheckReportSchema } from "../../grids/submit/check-report.js";
import { defineGrid } from "../../grids/submit/definition.js";
import { planFor } from "../../grids/submit/plan.js";
import { sampleCosts } from "../../grids/submit/sample-costs.js";
import {
  neededFileSchema,
  receiveGrid,
  sentGridSchema,
  uploadedInputs,
} from "../../grids/submit/sent-grid.js";
import { submitGrid } from "../../grids/submit/submit.js";
import { uploadSchema } from "../../grids/submit/uploads.js";
import { sha256Schema } from "../../shared/api/schemas.js";
import type { Store } from "../../shared/db/store.js";
import { route } from "../route.js";
import { inGrid } from "./grids.js";

/** Room for the largest line lists. */
const UPLOAD_BYTES = 16 * 2 ** 30;

const checkAnswerSchema = serverCheckReportSchema.extend({
  files: z
    .array(neededFileSchema)
    .describe("Every file that the grid reads, and the part of the request that gave it."),
});
export type CheckAnswer = z.infer<typeof checkAnswerSchema>;

/** Estimates use the costs that `run` and `status` save, and neither may ever be run on a server's machine. */
async function noteLatestCosts(store: Store): Promise<void> {
  const latest = await store.grids.find({ _is_enable: 1 }).sort({ submitted_at: -1 }).limit(3).toArray();
  for (const { _id } of latest.reverse()) await sampleCosts(store, _id);
}

export const submissionRoutes = [
  route({
    method: "post",
    path: "/api/check",
    role: "control",
    summary: "Validate a grid file, count its points, and say what submitting it would change",
    body: sentGridSchema,
    takesText: true,
    answer: checkAnswerSchema,
    async handle({ store, uploads, recent, body }) {
      const { text, fileName, checked, installation, files } = await receiveGrid(store, uploads, body);
      const plan = await planFor(store, await defineGrid(store, text, checked, installation), fileName);
      await recent.get(["costs"], () => noteLatestCosts(store));
      return { ...(await reportPlan(store.settings, { ...plan, checked })), files };
    },
  }),
  route({
    method: "post",
    path: "/api/grids",
    role: "control",
    summary: "Submit a grid file",
    body: sentGridSchema,
    takesText: true,
    answer: submittedSchema.extend({ warnings: checkReportSchema.shape.warnings }),
    async handle({ store, uploads, recent, body }) {
      const submission = await receiveGrid(store, uploads, body);
      const submitted = await submitGrid(store, submission).finally(() => recent.forget());
      return { ...submitted, warnings: submission.checked.warnings };
    },
  }),
  route({
    method: "post",
    path: "/api/grids/{grid}/imports",
    role: "control",
    summary: "Import uploaded models, which then seed others. The grid is made if it is new",
    params: inGrid,
    body: z.strictObject({
      files: sentGridSchema.shape.files
        .unwrap()
        .describe("Each .5 and .7 by name, with the files that a .5 names."),
      replace: z.boolean().default(false).describe("Replace earlier imports at the same parameters."),
    }),
    answer: importReportSchema,
    handle({ store, uploads, recent, params: { grid }, body: { files, replace }, gone }) {
      const request = { grid, names: Object.keys(files), inputs: uploadedInputs(uploads, files), replace };
      return importModels(store, request, gone).finally(() => recent.forget());
    },
  }),
  route({
    method: "post",
    path: "/api/uploads",
    role: "control",
    summary: "Upload a file for a grid, an installation or an import",
    takesBytes: UPLOAD_BYTES,
    answer: uploadSchema,
    handle: ({ uploads, content }) => uploads.add(content),
  }),
  route({
    method: "post",
    path: "/api/uploads/missing",
    role: "control",
    summary: "Which of these files the server lacks",
    body: z.strictObject({ hashes: z.array(sha256Schema).max(100_000) }),
    answer: z.object({ missing: z.array(sha256Schema) }),
    handle: async ({ uploads, body }) => ({ missing: await uploads.missing(body.hashes) }),
  }),
];
