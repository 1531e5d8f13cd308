import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { execa } from "execa";
import {
  largestDifference,
  readColumns,
  rotinInput,
  rotinPath,
  writeForRotin,
} from "../../bench/export-rotin.js";
import { packagePath } from "../../shared/runtime/package-root.js";
import { tempFolder, testEnv } from "../support/servers.js";

const cwd = tempFolder();
const env = testEnv();
const stargrid = (words) =>
  execa("node", [packagePath("bin/stargrid.js"), ...words.split(" ")], { cwd, env });
const NAME = "teff35000_logg5.5_loghe-1";
const range = [3800, 6800];

async function exported(flags) {
  await stargrid(`export star --out ours${flags}`);
  return readColumns(join(cwd, "ours", `${NAME}.txt`));
}

beforeAll(async () => {
  const grid = { name: "star", axes: { teff: 35000, logg: 5.5, loghe: -1 }, spectrum: { range } };
  writeFileSync(join(cwd, "star.yaml"), JSON.stringify(grid));
  await stargrid("run star.yaml");
  writeForRotin(cwd, "star", await exported(""));
});

test.each([
  { vsini: 20, fwhm: 0 },
  { vsini: 100, fwhm: 0 },
  { vsini: 350, fwhm: 0 },
  { vsini: 0, fwhm: 0.3 },
  { vsini: 0, fwhm: 3 },
  { vsini: 60, fwhm: 1 },
  { vsini: 60, fwhm: 1, normalize: true },
])("%j agrees with ROTIN to 0.2%%", async (job) => {
  const input = rotinInput("star", "rotin.txt", {
    ...job,
    step: -1,
    chard: Math.max(0.01, job.fwhm / 30, job.vsini / 5000),
    range,
  });
  await execa(rotinPath(), { cwd, input });
  const ours = await exported(
    ` --vsini ${job.vsini} --fwhm ${job.fwhm}${job.normalize ? " --normalize" : ""}`,
  );
  expect(largestDifference(ours, readColumns(join(cwd, "rotin.txt")))).toBeLessThan(0.002);
});

test("an exported model runs again by hand, to the same atmosphere", async () => {
  await stargrid("export star --format tlusty --out models");
  const model = (file) => join(cwd, "models", NAME, file);
  await execa("sh", [model("run.sh")]);
  expect(readFileSync(model("fort.7"), "latin1")).toBe(readFileSync(model("model.7"), "latin1"));
});
