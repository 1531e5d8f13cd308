import { readFile } from "node:fs/promises";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import which from "which";
import { packagePath } from "../../shared/runtime/package-root.js";
import { remoteEnv, serverProcess, TOKENS } from "../support/api.js";
import { afterTest, newProject } from "../support/project.js";
import { privatePair } from "../support/servers.js";
import { until } from "../support/until.js";

const withTools = which.sync("mongodump", { nothrow: true }) || process.env.CI ? test : test.skip;

/** Runs the manual's block of commands that uses this tool. */
async function asDocumented(tool: string, cwd: string, env: NodeJS.ProcessEnv) {
  const blocks = (await readFile(packagePath("docs", "deployment.md"), "utf8")).match(/(?<=```sh\n)[^`]+/g);
  const command = `stargrid() { "${process.execPath}" "${packagePath("bin", "stargrid.js")}" "$@"; }`;
  return execa("bash", ["-ec", `${command}\n${blocks.find((block) => block.includes(tool))}`], { cwd, env });
}

withTools("a dump of a half-finished grid is finished on new servers, with no TLUSTY", async () => {
  const original = await newProject({ rules: [{ teff: 34000, gate: true }] });
  const { standIn, folder } = original;
  const axes = { teff: [30000, 32000, 34000], logg: 5.5, loghe: -2 };
  await original.submit({ name: "sdb", axes, spectrum: { range: [4000, 4100] } });
  const server = await serverProcess(original);
  const stopSniffers = original.startSniffers();
  const worker = original.cli(["work", "--slots", "3", "--server", server.url], remoteEnv(TOKENS.worker));
  await until(async () => {
    const { spectra, running } = await original.status("sdb");
    return spectra === 2 && running === 1;
  });

  await stopSniffers();
  server.child.kill();
  await server.child;
  await asDocumented("mongodump", folder, original.env);

  // The pause costs the original nothing.
  await standIn.openGate();
  await serverProcess(original, server.port);
  original.startSniffers();
  expect(await original.done("sdb")).toMatchObject({ spectra: 3, failed: 0 });
  worker.kill();
  const runsBefore = (await standIn.runs()).length;

  const pair = await privatePair();
  afterTest(pair.release);
  const { STARGRID_MONGO_URL, STARGRID_REDIS_URL } = pair.env;
  const env = { STARGRID_MONGO_URL, STARGRID_REDIS_URL, TLUSTY: "", STARGRID_PROJECT: "restored" };
  await asDocumented("mongorestore", folder, { ...pair.env, ...env });
  const restored = await newProject({ env });
  expect(await restored.status("sdb")).toMatchObject({ points: 3, spectra: 2 });
  expect(await restored.store.snifferLog.isCapped()).toBe(true);
  restored.startSniffers();
  restored.startWorker();
  expect(await restored.done("sdb")).toMatchObject({ spectra: 3, failed: 0 });
  const computed = (await standIn.runs()).slice(runsBefore).map(({ teff }) => teff);
  expect(new Set(computed)).toEqual(new Set([34000]));
  expect((await restored.cli(["doctor"])).exitCode).toBe(0);
});
