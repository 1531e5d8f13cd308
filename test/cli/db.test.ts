import { rmSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { isAlive } from "../../shared/runtime/processes.js";
import { tempFolder } from "../support/servers.js";
import { countStars, processesOf, startDb, until, withMongo } from "../support/servers-probe.js";

test("db prints a URL for the project, and Ctrl-C spares the servers until the last command", async () => {
  const home = tempFolder();
  const [first, second] = [startDb(home), startDb(home)];
  const url = await first.url;
  expect(await second.url).toBe(url);
  const processes = processesOf(home);
  expect(await withMongo(url, (client) => client.db().databaseName)).toBe("stargrid");

  process.kill(-first.child.pid, "SIGINT");
  expect(await first.child).toMatchObject({ exitCode: 0, stdout: url });
  expect(await countStars(url)).toBe(0);
  process.kill(-second.child.pid, "SIGINT");
  await second.child;
  expect(processes.map(isAlive)).toEqual([false, false]);
});

test.each([
  ["is killed", () => {}],
  ["is killed and its home deleted", (home) => rmSync(home, { recursive: true })],
])("the servers end when their last command %s", async (_, meanwhile) => {
  const home = tempFolder();
  const db = startDb(home);
  await db.url;
  const processes = processesOf(home);
  expect(processes.map(isAlive)).toEqual([true, true]);
  meanwhile(home);
  db.child.kill("SIGKILL");
  await until(() => !processes.some(isAlive));
});

test("a pair orphaned by killing the command and its sweeper is taken over", async () => {
  const home = tempFolder();
  const first = startDb(home);
  const url = await first.url;
  const processes = processesOf(home);
  const sweeper = await execa("pgrep", ["-P", String(first.child.pid), "-f", "stargrid-sweeper"]);
  process.kill(Number(sweeper.stdout), "SIGKILL");
  first.child.kill("SIGKILL");
  await first.child;

  const second = startDb(home);
  expect(await second.url).toBe(url);
  expect(processesOf(home)).toEqual(processes);
  second.child.kill();
  await second.child;
  expect(processes.map(isAlive)).toEqual([false, false]);
});

test("db refuses to show an empty local database when the results are elsewhere", async () => {
  const { child } = startDb(tempFolder(), { STARGRID_MONGO_URL: process.env.STARGRID_MONGO_URL });
  expect(await child).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining("is set") });
});
