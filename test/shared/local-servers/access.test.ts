import { expect, test } from "@jest/globals";
import { MongoClient } from "mongodb";
import { privatePair } from "../../support/servers.js";

test("the owner can write", async () => {
  const pair = await privatePair();
  const c = new MongoClient(pair.mongoUrl);
  expect((await c.db("a").collection("b").insertOne({})).acknowledged).toBe(true);
  await c.close();
  await pair.release();
});
