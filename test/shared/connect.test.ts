import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { openStore } from "../../shared/db/store.js";
import { readSettings } from "../../shared/runtime/settings.js";
import { loadDatabase, STORED } from "../stored/stored-database.js";
import { afterTest } from "../support/project.js";
import { testEnv } from "../support/servers.js";

const mongoUrl = (change) => {
  const url = new URL(process.env.STARGRID_MONGO_URL);
  change(url);
  return url.href;
};
const withOption = (name, value) => mongoUrl((url) => url.searchParams.set(name, value));

test.each(
  [
    [{ STARGRID_MONGO_URL: withOption("tsl", "true") }, /^STARGRID_MONGO_URL: MongoDB has no option tsl/],
    [{ STARGRID_MONGO_URL: withOption("compressors", "snappy") }, /driver lacks.*snappy/],
    [
      { STARGRID_MONGO_URL: `${withOption("tlsCAFile", "/no/ca.pem")}&tls=true` },
      /cannot be read.*\/no\/ca.pem/,
    ],
    [{ STARGRID_MONGO_URL: "mongodb://me:hunter2%@localhost" }, /not a MongoDB URL.*%-code/],
    [{ STARGRID_MONGO_URL: "mongodb://me:1/x?hunter2=a@localhost" }, /not a MongoDB URL.*%-code/],
    [{ STARGRID_MONGO_URL: "me:hunter2@localhost" }, /not a MongoDB URL/],
    [{ STARGRID_REDIS_URL: "redis://:hunter2%@localhost" }, /not a Redis URL.*%25/],
  ].map(([env, message]) => ({ env, message })),
)("a bad URL gets its cause, $message, and shows no password", async ({ env, message }) => {
  const error = await openStore(readSettings(testEnv(env))).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
  expect(error.message).not.toContain("hunter2");
});

/** Opens projects with a default name of the test's own, and a URL that names `database`. */
function opener() {
  const env = testEnv();
  const fallback = env.STARGRID_PROJECT;
  const open = async (database, more = {}) => {
    const STARGRID_MONGO_URL = mongoUrl((url) => {
      url.pathname = database;
      url.searchParams.set("authSource", "admin");
    });
    const store = await openStore({
      ...readSettings({ ...env, STARGRID_MONGO_URL }),
      projectIsDefault: true,
      ...more,
    });
    afterTest(() => store.close());
    expect(store.streams.name("model")).toBe(`${store.db.databaseName}.model_in`);
    return store.db;
  };
  return { fallback, open, nameOf: async (...args) => (await open(...args)).databaseName };
}

test("the database in a MongoDB URL names the project, unless STARGRID_PROJECT does", async () => {
  const { fallback, open, nameOf } = opener();
  await (await open("")).collection("grids").insertOne({ _id: "theirs" });
  for (const user of ["alice", "bob"]) expect(await nameOf(`${fallback}${user}`)).toBe(`${fallback}${user}`);
  expect(await nameOf("admin")).toBe(fallback);
  expect(await nameOf(`${fallback}alice`, { projectIsDefault: false })).toBe(fallback);
});

test("grids that were stored while the URL's database was ignored are still found", async () => {
  const { fallback, open, nameOf } = opener();
  const db = await open("");
  await db.dropDatabase();
  await loadDatabase(db, join(STORED, "format-1.json.gz"));
  const alice = `${fallback}alice`;
  expect([await nameOf(alice), await nameOf(alice)]).toEqual([fallback, fallback]);
  await open(alice, { project: alice, projectIsDefault: false });
  expect(await nameOf(alice)).toBe(alice);
});
