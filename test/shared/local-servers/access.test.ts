import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { Redis } from "ioredis";
import { serversFolder } from "../../../shared/runtime/local-servers/state.js";
import { privatePair } from "../../support/servers.js";
import { countStars, ping, saveStar, stateOf, withMongo } from "../../support/servers-probe.js";

let pair;
beforeAll(async () => {
  process.env.STARGRID_WORKER_TOKEN = "not-for-the-servers";
  pair = await privatePair();
  await saveStar(pair);
});
afterAll(() => pair.release());

test("neither server serves a client with no password", async () => {
  const { mongo, redis } = stateOf(pair.home);
  await expect(countStars(`mongodb://127.0.0.1:${mongo.port}`)).rejects.toThrow(/requires authentication/);
  await expect(ping(`redis://127.0.0.1:${redis.port}`)).rejects.toThrow(/NOAUTH/);
  expect(await ping(pair.redisUrl)).toBe("PONG");
});

test("the reader reads every project, and can neither write nor see accounts", async () => {
  await withMongo(pair.mongoUrl, (client) => client.db("other").collection("stars").insertOne({}));
  await withMongo(pair.readOnlyMongoUrl, async (client) => {
    for (const project of ["stargrid", "other"]) {
      const stars = client.db(project).collection("stars");
      expect(await stars.countDocuments()).toBe(1);
      await expect(stars.deleteMany({})).rejects.toThrow(/not authorized/);
    }
    const admin = client.db("admin");
    await expect(admin.collection("system.users").findOne()).rejects.toThrow(/not authorized/);
    await expect(admin.command({ usersInfo: 1 })).rejects.toThrow(/not authorized/);
  });
});

test("both listen on loopback alone, and MongoDB makes no exception for a first account", async () => {
  const { parsed } = await withMongo(pair.mongoUrl, (client) =>
    client.db("admin").command({ getCmdLineOpts: 1 }),
  );
  expect(parsed.net).toMatchObject({ bindIp: "127.0.0.1", unixDomainSocket: { enabled: false } });
  expect(parsed.setParameter.enableLocalhostAuthBypass).toBe("false");
  const redis = new Redis(pair.redisUrl);
  const settings = [await redis.config("GET", "bind"), await redis.config("GET", "unixsocket")];
  redis.disconnect();
  expect(settings.map((setting) => Object.values(setting).at(-1))).toEqual(["127.0.0.1", ""]);
});

test("passwords are in private files, and on no command line and in no log", () => {
  const folder = serversFolder(pair.home);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  for (const file of readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile())) {
    expect([file.name, statSync(join(folder, file.name)).mode & 0o777]).toEqual([file.name, 0o600]);
  }
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const commands = execFileSync("ps", [
    "-ww",
    "-o",
    "args=",
    "-p",
    `${pair.pid("mongo")},${pair.pid("redis")}`,
  ]);
  const visible = commands + read("mongo.log") + read("redis.log");
  const { mongo, redis } = stateOf(pair.home);
  for (const secret of [mongo.password, mongo.reader_password, redis.password, read("mongo.key")]) {
    expect(visible).not.toContain(secret);
  }
});

test("the servers inherit no token", () => {
  const environment = execFileSync("ps", ["eww", "-p", `${pair.pid("mongo")}`]).toString();
  expect(environment).toContain("LC_ALL=C");
  expect(environment.includes("not-for-the-servers")).toBe(false);
});
