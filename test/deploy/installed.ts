import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";
import { dashboardLink } from "../support/api.js";
import { afterTest } from "../support/project.js";
import { tempFolder, testEnv } from "../support/servers.js";
import { npmEnv } from "./image.js";

export const npm = (cwd: string, ...args: string[]) =>
  execa("npm", [...args, "--no-audit", "--no-fund"], { cwd, env: npmEnv(), extendEnv: false });

/** The checkout's sources, and nothing that was built: packing builds, which other tests must not notice. */
export async function copyOfSources(): Promise<string> {
  const copy = tempFolder("sources");
  const filter = (path: string) => !/\/(node_modules|dist|results|\.git)$/.test(path);
  await cp(packagePath(), copy, { recursive: true, filter });
  return copy;
}

export async function gitUrlOfSources(): Promise<string> {
  const cwd = await copyOfSources();
  const git = execa({ cwd });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm sources`;
  return `git+file://${cwd}`;
}

/** Installs the package in an empty folder, and there runs a grid, exports it and serves the dashboard. */
export async function expectToWorkInstalled(source: string, { global = false } = {}): Promise<void> {
  const cwd = tempFolder("user");
  await writeFile(join(cwd, "package.json"), "{}");
  await npm(cwd, "install", ...(global ? ["-g", "--prefix", cwd] : []), source);
  const [bin, modules] = global ? ["bin", "lib/node_modules"] : ["node_modules/.bin", "node_modules"];
  const env = testEnv({ TLUSTY: "" });
  const stargrid = (...args: string[]) => execa(join(cwd, bin, "stargrid"), args, { cwd, env });

  const grid = "{name: one, engine: lte, axes: {teff: 30000, logg: 5.5}, spectrum: {range: [4300, 4400]}}";
  await writeFile(join(cwd, "one.yaml"), grid);
  expect(JSON.parse((await stargrid("run", "one.yaml", "--json")).stdout)).toMatchObject({ spectra: 1 });
  await stargrid("export", "one", "--format", "hdf5", "--out", "one.h5");
  expect((await readFile(join(cwd, "one.h5"), "latin1")).slice(1, 4)).toBe("HDF");
  await execa(join(cwd, modules, "stargrid/sniffers/patrol.sh"), { cwd, env });

  const server = stargrid("serve", "--port", "0");
  afterTest(() => (server.kill() ? server : undefined));
  const link = await dashboardLink(server);
  const [, script] = /<script[^>]* src="(.+?)"/.exec(await (await fetch(link)).text());
  expect((await fetch(new URL(script, link))).headers.get("content-type")).toContain("javascript");
}
