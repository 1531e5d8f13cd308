import { expect, test } from "@jest/globals";
import { Redis } from "ioredis";
import { afterTest } from "../support/project.js";
import { privatePair } from "../support/servers.js";
import { gridOf, newRig, until } from "./rig.js";

async function expectExplained(rig, cause) {
  await until(async () => cause.test((await rig.status("g")).blocked));
  expect((await rig.cli(["status", "g"])).stdout).toMatch(cause);
  const { exitCode, stdout } = await rig.cli(["doctor", "--quick"]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: expect.stringMatching(cause) });
}

test("status and doctor say so when the sniffers and the workers each have their own Redis", async () => {
  const rig = await newRig({ env: { STARGRID_LEASE_S: "12" } });
  const other = await privatePair();
  afterTest(() => other.release());
  await rig.submit(gridOf("g", 30000));
  rig.startSniffers();
  rig.workerProcess({ env: { STARGRID_REDIS_URL: other.redisUrl } });
  await expectExplained(rig, /use different Redis servers.*Set STARGRID_REDIS_URL/);
});

test("status and doctor say so when Redis is out of memory, and work goes on once it has room", async () => {
  const rig = await newRig({ ownServers: true, env: { STARGRID_LEASE_S: "12" } });
  const redis = new Redis(rig.pair.redisUrl);
  afterTest(() => redis.disconnect());
  await redis.config("SET", "maxmemory", "1");
  await rig.submit(gridOf("g", 30000));
  rig.startSniffers();
  rig.startWorker();
  await expectExplained(rig, /Redis.*out of memory/);
  await redis.config("SET", "maxmemory", "0");
  expect(await rig.done("g")).toMatchObject({ spectra: 1, failed: 0 });
});
