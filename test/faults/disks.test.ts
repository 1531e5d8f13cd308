import { spawnSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { execa } from "execa";
import { packagePath } from "../../shared/runtime/package-root.js";
import { afterTest, newProject } from "../support/project.js";
import { tempFolder } from "../support/servers.js";
import { until } from "../support/until.js";

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", tempFolder()]).status === 0;
const withMounts = canMount ? test : test.skip;
const GRID = { name: "g", axes: { teff: 30000, logg: 5.2 }, spectrum: { range: [4000, 4100] } };

/** A tmpfs that only the commands of `sh` see. In them, `stargrid` is the built command. */
async function smallDisk(project, options: string) {
  const path = tempFolder("disk");
  const mount = `mount -t tmpfs -o ${options} none "$0" && echo mounted && exec cat`;
  const holder = execa("unshare", ["-rm", "sh", "-c", mount, path]);
  afterTest(() => holder.stdin.end());
  await new Promise((resolve) => holder.stdout.once("data", resolve));
  const enter = ["-U", "-m", "--preserve-credentials", "-t", String(holder.pid), `--wd=${project.folder}`];
  const define = `stargrid() { exec "${process.execPath}" "${packagePath("bin/stargrid.js")}" "$@"; }`;
  function sh(script: string, env = {}) {
    const settings = { env: { ...project.env, ...env }, reject: false };
    const child = execa("nsenter", [...enter, "sh", "-c", `${define}\n${script}`], settings);
    afterTest(() => child.kill() && child);
    return child;
  }
  return { path, sh };
}

withMounts("with a full home, status and delete work and make room, and work says what to do", async () => {
  const project = await newProject();
  const { path, sh } = await smallDisk(project, "size=200m");
  const local = { STARGRID_HOME: path, STARGRID_MONGO_URL: "", STARGRID_REDIS_URL: "" };
  const grid = await project.writeGrid(GRID);
  const large = join(project.standIn.dir, "data/tremblay.dat");
  await sh(`head -c 36M /dev/urandom >${large}`);
  expect(await sh(`stargrid run ${grid}`, local)).toMatchObject({ exitCode: 0 });
  await sh(`cat /dev/zero >${path}/filler`);

  expect(await sh("stargrid status", local)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^g/),
  });
  expect(await sh("stargrid work", local)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(`The disk of ${path} is full.*stargrid delete`),
  });
  expect(await sh("stargrid delete g", local)).toMatchObject({ exitCode: 0, stderr: "" });
  expect(await sh("stargrid work --exit-when-idle 1s", local)).toMatchObject({ exitCode: 0 });
});

withMounts("a home too small for MongoDB is named", async () => {
  const { path, sh } = await smallDisk(await newProject(), "size=100k");
  const local = { STARGRID_HOME: path, STARGRID_MONGO_URL: "", STARGRID_REDIS_URL: "" };
  expect((await sh("stargrid status", local)).stderr).toContain(`The disk of ${path} is full`);
});

withMounts("a noexec home is named as the cause", async () => {
  const project = await newProject();
  const { path, sh } = await smallDisk(project, "noexec");
  await project.submit(GRID);
  project.startSniffers();
  sh("stargrid work", { STARGRID_HOME: path });
  const blocked = await until(async () => (await project.status("g")).blocked?.match(/.*noexec.*/));
  expect(blocked[0]).toContain(path);
});

withMounts.each([
  ["an unreadable scratch unit", "echo \"At line 1 (unit = 93, file = './gfortrantmpA')\" >&2; exit 2"],
  ["an output that ends in mid-line", "printf 1.23 >fort.7"],
])("on a small scratch disk, %s is the node's fault and not the model's", async (_, script) => {
  const project = await newProject();
  const { path, sh } = await smallDisk(project, "size=1450k");
  await project.submit(GRID);
  await writeFile(join(project.standIn.dir, "stand-in/rules"), `[ $step = trial ] || { ${script}; exit; }\n`);
  project.startSniffers();
  sh("stargrid work", { STARGRID_SCRATCH: path });
  await until(() => project.store.nodes.findOne({ out_of_service: /became full/ }));
  expect(await project.standIn.runs()).toHaveLength(1);
  expect(await project.status("g")).toMatchObject({ failed: 0 });
});

test("a full standard output ends a command with a plain message", async () => {
  const command = [process.execPath, packagePath("bin/stargrid.js"), "--version"];
  expect(await execa("sh", ["-c", '"$@" >/dev/full', "sh", ...command], { reject: false })).toMatchObject({
    exitCode: 1,
    stderr: "stargrid: cannot write to standard output: ENOSPC: no space left on device, write",
  });
});
