import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { modelRecordSchema, spectrumRecordSchema } from "../../shared/domain/records.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { newProject } from "../support/project.js";

const page = readFileSync(packagePath("docs", "results.md"), "utf8");

/** The shell's `db`, on the driver. */
function shell(db) {
  const collection = (name) => ({
    find: (filter, projection) => db.collection(name).find(filter, { projection }),
    aggregate: (pipeline) => db.collection(name).aggregate(pipeline),
  });
  return new Proxy({}, { get: (_, name) => collection(name) });
}

test("each query on the page finds records, through the index that it names", async () => {
  const { store, compute } = await newProject();
  // The hottest points are beyond the Eddington limit.
  const axes = { teff: [28000, 30000, 32000, 500000], logg: [5.4, 5.8], loghe: -2 };
  await compute({ name: "sdb", axes, spectrum: { range: [4000, 4100] } });
  const queries = [...page.matchAll(/```js\n\/\/ (.*)\n([^`]*)```/g)];
  expect(queries).toHaveLength(page.split("```js").length - 1);
  for (const [, index, query] of queries) {
    const cursor = () => new Function("db", `return ${query}`)(shell(store.db));
    const plan = await cursor().explain("queryPlanner");
    const { winningPlan } = (plan.stages?.[0].$cursor ?? plan).queryPlanner;
    const used = /"indexName":"([^"]*)_1"/.exec(JSON.stringify(winningPlan))?.[1].split("_1_").join(", ");
    expect({ query, used, found: await cursor().hasNext() }).toEqual({ query, used: index, found: true });
  }
});

test("each field on the page is one that records have", () => {
  const tables = page.slice(page.indexOf("### Every"), page.indexOf("## Queries"));
  const fields = [...tables.matchAll(/^\| (`[^|]*)/gm)].flatMap(([, cell]) => cell.match(/\w+/g));
  expect(Object.keys({ ...modelRecordSchema.shape, ...spectrumRecordSchema.shape })).toEqual(
    expect.arrayContaining(fields),
  );
});
