import { existsSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { execa } from "execa";
import { stringify } from "yaml";
import { ApiClient } from "../../shared/api/client.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { tempFolder } from "../support/servers.js";
import { ping, withMongo } from "../support/servers-probe.js";
import { makeStandIn } from "../support/stand-in.js";
import { until } from "../support/until.js";
import { buildImage } from "./image.js";
import { COMPOSE, composeConfig, newStack } from "./stack.js";

const LONG_MS = 600_000;
const withCompose = COMPOSE || process.env.CI ? describe : describe.skip;

withCompose("the compose file", () => {
  test("publishes three ports, all on loopback", async () => {
    const ports = Object.values((await composeConfig()).services).flatMap((service) => service.ports ?? []);
    expect(ports.map(({ host_ip, target }) => `${host_ip}:${target}`).sort()).toEqual([
      "127.0.0.1:27017",
      "127.0.0.1:6379",
      "127.0.0.1:8080",
    ]);
  });

  test("gives MongoDB the glibc setting with which it runs on every kernel", async () => {
    const { environment } = (await composeConfig()).services.mongo;
    expect(environment.GLIBC_TUNABLES).toBe("glibc.pthread.rseq=1");
  });

  test("keeps workers off the stores' network, and mounts TLUSTY read-only when it is set", async () => {
    const { services } = await composeConfig({ TLUSTY: "/home/me/tlusty" });
    expect(Object.keys(services).filter((name) => "workers" in (services[name].networks ?? {}))).toEqual([
      "server",
      "worker",
    ]);
    expect(Object.keys(services.worker.networks)).toEqual(["workers"]);
    expect(services.server.volumes).toContainEqual(
      expect.objectContaining({ source: "/home/me/tlusty", target: "/tlusty", read_only: true }),
    );
    expect((await composeConfig()).services.server.environment.TLUSTY).toBe("");
  });
});

withCompose("the image's files, with the compose file's commands as processes", () => {
  let image;
  beforeAll(async () => {
    image = await buildImage();
  }, LONG_MS);

  async function signIn(stack) {
    const link = new URL((await stack.run("secrets", "link")).stdout);
    const token = link.hash.replace("#token=", "");
    const client = new ApiClient(link.origin, token, 30_000);
    const done = (grid: string) =>
      until(async () => {
        const status = await client.call("GET", `/api/grids/${grid}`);
        return status.state === "done" && status;
      }, LONG_MS);
    return { origin: link.origin, token, client, done };
  }

  test("the image runs as a plain user, and holds no build tools", () => {
    expect(image.user).toBe("1000:1000");
    expect(existsSync(join(image.root, "app/node_modules/express"))).toBe(true);
    expect(existsSync(join(image.root, "app/node_modules/typescript"))).toBe(false);
  });

  test(
    "with nothing set it finishes the quick-start grid, opens to the host, and stops cleanly",
    async () => {
      const stack = await newStack(image);
      await stack.up({ worker: 2 });
      const { origin, token, done } = await signIn(stack);
      expect(await done("quickstart")).toMatchObject({ points: 48, spectra: 48, failed: 0 });
      expect(await (await fetch(origin)).text()).toContain("<script");
      const status = await stack.service("server").exec(["stargrid", "status", "quickstart", "--json"]);
      expect(JSON.parse(status.stdout).spectra).toBe(48);

      const reader = new URL((await stack.run("secrets", "reader")).stdout);
      const spectra = (url, use) => withMongo(url, (mongo) => use(mongo.db().collection("spectrum_out")));
      expect(await spectra(reader.href, (all) => all.countDocuments())).toBe(48);
      await expect(spectra(reader.href, (all) => all.deleteMany())).rejects.toThrow(/not authorized/);
      await expect(spectra(`mongodb://${reader.host}/stargrid`, (all) => all.findOne())).rejects.toThrow(
        /authentication/,
      );

      const { stdout: settings } = await stack.run("secrets", "env");
      const cron = await execa(packagePath("sniffers/patrol.sh"), {
        env: { STARGRID_ENV: await saved(settings), STARGRID_NODE: process.execPath, HOME: tempFolder() },
        extendEnv: false,
      });
      expect(cron.stderr).toBe("");
      const [, redisPassword, redisAddress] = /redis:\/\/:(\w+)@([^']+)/.exec(settings);
      await expect(ping(`redis://${redisAddress}`)).rejects.toThrow(/NOAUTH/);

      const worker = stack.service("worker");
      const { stdout: known } = await worker.exec(["sh", "-c", "cat /secrets/*/*"]);
      expect(known).toMatch(/^STARGRID_WORKER_TOKEN='\w+'$/);

      const ends = await stack.down();
      expect(ends.filter(({ exitCode }) => exitCode !== 0)).toEqual([]);
      const logs = ends.map(({ log }) => log).join();
      for (const secret of [token, reader.password, redisPassword]) expect(logs).not.toContain(secret);
    },
    LONG_MS,
  );

  test(
    "workers run the mounted TLUSTY, and a new start with new secrets keeps the results and adds no grid",
    async () => {
      const standIn = await makeStandIn(tempFolder("tlusty"));
      const stack = await newStack(image, { TLUSTY: standIn.dir });
      await stack.up();
      const first = await signIn(stack);
      await first.client.call("DELETE", "/api/grids/quickstart");
      const axes = { teff: [30000, 32000], logg: 5.5, loghe: -2 };
      const text = stringify({ name: "sdb", axes, spectrum: { range: [4000, 4100] } });
      await first.client.call("POST", "/api/grids", { json: { text } });
      expect(await first.done("sdb")).toMatchObject({ engine: "tlusty", spectra: 2 });
      await stack.down();

      const kept = join(stack.volumes, "secrets");
      for (const name of await readdir(kept)) await rm(join(kept, name));
      await stack.up();
      const second = await signIn(stack);
      expect(second.token).not.toBe(first.token);
      expect(await second.done("sdb")).toMatchObject({ spectra: 2 });
      await expect(second.client.call("GET", "/api/grids/quickstart")).rejects.toThrow(/quickstart/);
    },
    LONG_MS,
  );
});

async function saved(text: string): Promise<string> {
  const path = join(tempFolder(), "env");
  await writeFile(path, text);
  return path;
}
