import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { execa } from "execa";
import which from "which";
import { findBinaries } from "../../shared/runtime/local-servers/binaries.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { afterTest } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { until } from "../support/until.js";

/** Compose reads its file without an engine. It comes as a program of its own, or as a plugin of docker. */
export const COMPOSE = which.sync("docker-compose", { nothrow: true })
  ? ["docker-compose"]
  : (await execa("docker", ["compose", "version"], { reject: false })).exitCode === 0 && [
      "docker",
      "compose",
    ];

/** The compose file as Compose understands it, with no variable set but these. */
export async function composeConfig(variables = {}) {
  const [program, ...args] = [...COMPOSE, "--env-file", "/dev/null", "config", "--format", "json"];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...variables };
  return JSON.parse((await execa(program, args, { cwd: packagePath(), env, extendEnv: false })).stdout);
}

async function freePorts(count: number): Promise<string[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => String(server.address().port));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/**
 * The compose file's services as processes. Each has a folder for its root, with only its own volumes in it.
 * Commands and environments are the file's, but for paths, which move into that folder, and addresses, which
 * become the ports published on loopback.
 */
export async function newStack(image, variables = {}) {
  const [STARGRID_PORT, STARGRID_MONGO_PORT, STARGRID_REDIS_PORT] = await freePorts(3);
  const { services } = await composeConfig({
    STARGRID_PORT,
    STARGRID_MONGO_PORT,
    STARGRID_REDIS_PORT,
    ...variables,
  });
  const ports = Object.values(services).flatMap((service) => service.ports ?? []);
  const published = Object.fromEntries(ports.map((port) => [port.target, port.published]));
  const volumes = tempFolder("volumes");
  const binaries = Object.values(await findBinaries()).map(dirname);
  const running = [];

  async function container(name: string) {
    const service = services[name];
    const root = tempFolder(name);
    for (const { type, source, target } of service.volumes) {
      const from = type === "bind" ? source : join(volumes, source);
      for (const folder of [from, dirname(join(root, target))]) await mkdir(folder, { recursive: true });
      await symlink(from, join(root, target));
    }
    for (const folder of ["tmp", "data"])
      if (!existsSync(join(root, folder))) await mkdir(join(root, folder));
    if (service.build) await symlink(join(image.root, "app"), join(root, "app"));
    const local = (text: string) =>
      text
        .replace(/\b(mongo|redis|server)(?=:\d)|0\.0\.0\.0/g, "127.0.0.1")
        .replace(/\b\d{4,5}\b/g, (port) => published[port] ?? port)
        .replace(/(?<=^| )\/(app|data|secrets|tlusty|tmp)\b/g, (path) => root + path);
    const given = Object.entries({ ...(service.build && image.env), ...service.environment });
    const path = [join(image.root, "usr/local/bin"), dirname(process.execPath), ...binaries, "/usr/bin:/bin"];
    const env = {
      ...Object.fromEntries(given.map(([variable, value]) => [variable, local(value)])),
      PATH: path.join(":"),
      TMPDIR: join(root, "tmp"),
    };
    const exec = ([program, ...args]: string[]) =>
      execa(program, args.map(local), { cwd: root, env, extendEnv: false, reject: false, all: true });
    const entrypoint = service.entrypoint ?? (service.build ? image.entrypoint : []);
    return {
      name,
      root,
      exec,
      start: (command = service.command ?? []) => exec([...entrypoint, ...command]),
    };
  }

  async function start(name: string) {
    const { healthcheck, restart } = services[name];
    const made = await container(name);
    const child = made.start();
    running.push({ ...made, child });
    const failure = async () => new Error(`${name} has ended: ${(await child).all}`);
    if (restart === "no" && (await child).failed) throw await failure();
    await until(async () => {
      if (!healthcheck) return true;
      if (child.exitCode !== null) throw await failure();
      return !(await made.exec(healthcheck.test.slice(1))).failed;
    });
  }

  /** Stops the services, latest first. Returns how each ended. */
  async function down() {
    const ends = [];
    for (const { name, child } of running.splice(0).reverse()) {
      child.kill();
      const { exitCode, all } = await child;
      ends.push({ name, exitCode, log: all });
    }
    return ends;
  }
  afterTest(down);

  return {
    volumes,
    down,
    /** Starts every service once those that it depends on are healthy or done. */
    async up(scale = {}) {
      const started = {};
      const need = (name: string) =>
        (started[name] ??= Promise.all(Object.keys(services[name].depends_on ?? {}).map(need)).then(() =>
          Promise.all(Array.from({ length: scale[name] ?? 1 }, () => start(name))),
        ));
      await Promise.all(Object.keys(services).map(need));
    },
    run: async (name: string, ...command: string[]) => (await container(name)).start(command),
    service: (name: string) => running.find((one) => one.name === name),
  };
}
