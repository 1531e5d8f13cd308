// Gives MongoDB's accounts the current passwords, and a project that never had a grid its first: setup.js GRID.yaml
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { readSubmission } from "../../dist/cli/submit-file.js";
import { submitGrid } from "../../dist/grids/submit/submit.js";
import { lastRevision } from "../../dist/shared/db/format.js";
import { openStore } from "../../dist/shared/db/store.js";
import { createUsers } from "../../dist/shared/runtime/local-servers/mongo.js";
import { readSettings } from "../../dist/shared/runtime/settings.js";

const folder = process.env.STARGRID_SECRETS;
const read = (name) => readFileSync(join(folder, name), "utf8");
const settings = readSettings({ ...process.env, ...parseEnv(read("stores/env")) });

const { port } = new URL(settings.mongoUrl);
await createUsers(join(folder, "mongo"), { ...JSON.parse(read("all/secrets.json")), port });

const store = await openStore(settings);
try {
  if ((await lastRevision(store.db)) === 0) {
    const { grid } = await submitGrid(store, await readSubmission(process.argv[2]));
    console.log(`Submitted ${grid}.`);
  }
} finally {
  await store.close();
}
