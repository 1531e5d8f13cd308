import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { afterEach, expect, jest, test } from "@jest/globals";
import { execa } from "execa";
import { holdLocalServers } from "../../../shared/runtime/local-servers/hold.js";
import { serversFolder, statePath, writeState } from "../../../shared/runtime/local-servers/state.js";
import { log } from "../../../shared/runtime/log.js";
import { identify, isAlive } from "../../../shared/runtime/processes.js";
import { privatePair, tempFolder } from "../../support/servers.js";
import { countStars, ping, processesOf, saveStar, stateOf, until } from "../../support/servers-probe.js";

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

async function hold(home, checkMs?) {
  const servers = await holdLocalServers(home, checkMs);
  cleanUps.push(servers.release);
  return servers;
}

function editState(home, edit) {
  const state = stateOf(home);
  edit(state);
  mkdirSync(serversFolder(home), { recursive: true });
  writeState(serversFolder(home), state);
}

test("holders that start at once share one pair, which ends with the last", async () => {
  const home = tempFolder();
  const [first, second] = await Promise.all([hold(home), hold(home)]);
  const processes = processesOf(home);
  await saveStar(first);
  await first.release();
  expect(await countStars(second.mongoUrl)).toBe(1);
  expect(processes.map(isAlive)).toEqual([true, true]);
  await second.release();
  expect(processes.map(isAlive)).toEqual([false, false]);
});

test("data and URLs last from run to run, in a path with spaces and quotes", async () => {
  const home = join(tempFolder(), `Zoë's "new" $stars`);
  const first = await hold(home);
  await saveStar(first);
  await first.release();
  await hold(home);
  expect(await countStars(first.readOnlyMongoUrl)).toBe(1);
  expect(await ping(first.redisUrl)).toBe("PONG");
});

test("a port that something else has taken is given up", async () => {
  const home = tempFolder();
  const others = [0, 1].map(() => createServer().listen(0, "127.0.0.1"));
  cleanUps.push(() => others.map((other) => other.close()));
  await Promise.all(others.map((other) => once(other, "listening")));
  editState(home, (state) => {
    [state.mongo.port, state.redis.port] = others.map((other) => other.address().port);
  });
  const servers = await hold(home);
  expect(await countStars(servers.mongoUrl)).toBe(0);
  expect(await ping(servers.redisUrl)).toBe("PONG");
});

test("a process that got a recorded id, as after a reboot, is neither trusted nor signalled", async () => {
  const home = tempFolder();
  const bystander = execa("sleep", ["600"], { reject: false });
  cleanUps.push(() => bystander.kill());
  const earlier = { pid: bystander.pid, birth: "an earlier boot" };
  editState(home, (state) => {
    state.holders = [{ ...earlier, id: "gone" }];
    for (const server of [state.mongo, state.redis]) Object.assign(server, { process: earlier, ready: true });
  });
  const servers = await hold(home);
  expect(await ping(servers.redisUrl)).toBe("PONG");
  await servers.release();
  expect(processesOf(home)).toEqual([]);
  expect(identify(bystander.pid)).toBeDefined();
});

test("of a half-dead pair only the dead half is replaced, with its data", async () => {
  const pair = await privatePair();
  cleanUps.push(pair.release);
  await saveStar(pair);
  const redis = pair.pid("redis");
  await pair.kill("mongo");
  await pair.restart();
  expect(await countStars(pair.mongoUrl)).toBe(1);
  expect(pair.pid("redis")).toBe(redis);
});

test("frozen servers still end with their last holder", async () => {
  const pair = await privatePair();
  const processes = processesOf(pair.home);
  pair.freeze("mongo");
  pair.freeze("redis");
  await pair.release();
  expect(processes.map(isAlive)).toEqual([false, false]);
});

test("a holder restarts a server that dies, and keeps the logs small", async () => {
  const warn = jest.spyOn(log, "warn").mockReturnValue(log);
  const home = tempFolder();
  const servers = await hold(home, 20);
  process.kill(stateOf(home).redis.process.pid, "SIGKILL");
  await until(() => warn.mock.calls.length > 0);
  await until(() => ping(servers.redisUrl).catch(() => false));
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("has died"));

  const mongoLog = join(serversFolder(home), "mongo.log");
  appendFileSync(mongoLog, Buffer.alloc(6e6));
  await until(() => statSync(mongoLog).size < 1e6);
});

test("another host is refused while the servers run, and admitted once they have stopped", async () => {
  const home = tempFolder();
  const first = await hold(home);
  const processes = processesOf(home);
  editState(home, (state) => (state.host = "login2"));
  await expect(hold(home)).rejects.toThrow(/in use on the host login2/);
  expect(processes.map(isAlive)).toEqual([true, true]);

  editState(home, (state) => (state.host = hostname()));
  await first.release();
  editState(home, (state) => (state.host = "login2"));
  expect(await ping((await hold(home)).redisUrl)).toBe("PONG");
});

test("a damaged state file is named, and deleting it loses no results", async () => {
  const home = tempFolder();
  const first = await hold(home);
  await saveStar(first);
  await first.release();
  const path = statePath(serversFolder(home));
  writeFileSync(path, "{");
  await expect(hold(home)).rejects.toThrow(`${path} is damaged`);
  rmSync(path);
  expect(await countStars((await hold(home)).readOnlyMongoUrl)).toBe(1);
});

test("a server that cannot start says why, and its partner is stopped", async () => {
  const home = tempFolder();
  mkdirSync(join(serversFolder(home), "mongo"), { recursive: true });
  writeFileSync(join(serversFolder(home), "mongo/storage.bson"), "not BSON");
  await expect(hold(home)).rejects.toThrow(/mongod did not start.*mongo\.log.*metadata/s);
  await expect(ping(`redis://127.0.0.1:${stateOf(home).redis.port}`)).rejects.toThrow(/closed/);
});
