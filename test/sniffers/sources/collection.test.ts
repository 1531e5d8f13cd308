import { expect, test } from "@jest/globals";
import { Decimal128, Long } from "mongodb";
import { feedingProject } from "./feeding.js";

const star = (_id, n, rest = {}) => ({ _id, n, kind: "sdB", fit: { T: 30000 + _id }, logg: 5, ...rest });

async function withStars(stars) {
  const project = await feedingProject(({ store }) => ({
    source: "collection",
    database: store.db.databaseName,
    collection: "stars",
    filter: { kind: { $in: ["sdB", "sdO"] } },
    fields: { teff: "fit.T" },
    position: "n",
    batch_size: 2,
  }));
  const source = project.store.db.collection("stars");
  await source.insertMany(stars);
  const ids = async () => (await project.teffs()).map((teff) => teff - 30000);
  return { ...project, source, ids };
}

test("documents that tie are all read, once, and the source is left as it was", async () => {
  const typed = { fit: { T: Long.fromNumber(30003) }, logg: new Decimal128("5.25") };
  const { pass, source, ids } = await withStars([
    star(1, 7),
    star(2, 7),
    star(3, 7, typed),
    star(4, 7, { kind: "DA" }),
  ]);
  const before = await source.find().toArray();
  await pass();
  expect(await source.find().toArray()).toEqual(before);
  await source.insertOne(star(5, 7));
  expect((await pass()).msg).toBe("read 1; added 1");
  expect((await pass()).msg).toBe("added 0");
  expect(await ids()).toEqual([1, 2, 3, 5]);
  await expect(pass({ collection: "strs" })).rejects.toThrow("There is no collection");
});

test("a document behind the position is found, however late, and a bad one is reported once", async () => {
  const { pass, source, ids } = await withStars([star(5, 50), star(6, 60, { logg: "?" })]);
  await expect(pass()).rejects.toThrow('stars, _id 6: logg is "?"');
  await pass({ late_s: 0.001 });
  await source.insertMany([star(1, 10), star(2, null), star(3, "text")]);
  await pass();
  expect(await ids()).toEqual([1, 2, 3, 5]);
  expect((await pass()).msg).toBe("added 0");
});

test("a late document that a deletion hides from the count is found by the second reading", async () => {
  const { pass, source, ids } = await withStars([star(1, 10), star(3, 30)]);
  await pass();
  await source.deleteOne({ _id: 1 });
  await source.insertOne(star(2, 20));
  await pass({ late_s: 0.001 });
  expect(await ids()).toEqual([1, 2, 3]);
});

test("documents with an unread number wait until fields names it", async () => {
  const { pass, store } = await withStars([star(1, 1, { fit: { T: 30000, he: new Decimal128("-2") } })]);
  await expect(pass()).rejects.toThrow('fields: {loghe: "fit.he"}');
  await expect(pass()).rejects.toThrow('"fit.he"');
  await pass({ fields: { teff: "fit.T", loghe: "fit.he" } });
  expect(await store.points.distinct("params")).toEqual([{ teff: 30000, logg: 5, loghe: -2 }]);
});
