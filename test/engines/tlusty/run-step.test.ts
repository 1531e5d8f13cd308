import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { parseAtmosphere } from "../../../engines/tlusty/input/atmosphere-file.js";
import { listInstallation } from "../../../engines/tlusty/installation.js";
import { NodeFault, UnfitNode } from "../../../shared/runtime/errors.js";
import { packagePath } from "../../../shared/runtime/package-root.js";
import { makeStandIn } from "../../support/stand-in.js";
import { prepareIn } from "../../support/stand-in-engine.js";
import { until } from "../../support/until.js";

const point = { teff: 30000, logg: 5.5 };
let root;
let scratch;
let standIn;
let grid;

beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), "stargrid-step-"));
  scratch = join(root, "scratch");
  await mkdir(scratch);
  standIn = await makeStandIn(join(root, "tl"));
  grid = await prepareIn(scratch, standIn.dir, { spectrum: { range: [4400, 4900] } });
});
afterEach(() => rm(root, { recursive: true }));

const firstRun = () => until(async () => (await standIn.runs())[0]);
const text = (bytes) => Buffer.from(bytes).toString();
const replaceProgram = (content) => writeFile(join(standIn.dir, "tlusty/tlusty.exe"), content);
const isGone = (pid) => until(() => spawnSync("sh", ["-c", `kill -0 ${pid}`]).status !== 0);

test("the chain gives a model and a spectrum, and leaves no folder", async () => {
  const model = await grid.runChain(point);
  expect(model).toMatchObject({
    verdict: { converged: true },
    history: [0.1, 1e-4],
    convection: { isUnstable: false },
  });
  expect(model.fluxError).toBeCloseTo(2e-4);
  expect(model.diagnostics.tau_ross).toHaveLength(70);
  expect(parseAtmosphere(model.atmosphere).columns).toBe(65);
  expect(await grid.synthesize(point, model.atmosphere)).toMatchObject({ range: [4400, 4900] });
  expect((await standIn.runs()).map((run) => `${run.program} ${run.step} ${run.start}`)).toEqual([
    "tlusty lte cold",
    "tlusty nc seeded",
    "tlusty nl seeded",
    "synspec nl seeded",
  ]);
  expect(await readdir(scratch)).toEqual([]);
});

test.each([
  ["nan", "not_finite", "NaN in iteration 1"],
  ["nan-then-hang", "not_finite", "NaN in iteration 1"],
  ["diverge", "runaway", "1.0e+18"],
  ["stall", "stalled", "0.5 in iteration 30"],
  ["leak-flux", "flux", "off by 5%"],
  ["stop", "stopped", "nlevel.gt.mlevel 2000 1134"],
  ["crash", "stopped", "End of file"],
  ["kill-self", "interrupted", "killed from outside"],
])("a program that does %s is judged %s", async (act, symptom, words) => {
  await standIn.steer([{ act }]);
  const { verdict } = await grid.runStep(point);
  expect(verdict).toEqual({ converged: false, symptom, reason: expect.stringContaining(words) });
});

test("a failure beyond the Eddington limit is told apart", async () => {
  await standIn.steer([{ act: "nan" }]);
  expect((await grid.runStep({ teff: 50000, logg: 3 })).verdict.symptom).toBe("eddington");
});

test("a run is ended when its history is called hopeless", async () => {
  await replaceProgram(
    "#!/bin/sh\necho '    1    1  1D0 1D0 1D0 1D0 -5.00D+03 1 1' >fort.9; exec sleep 1000",
  );
  const result = await grid.runStep(point, { isHopeless: (history) => history[0] > 1000 });
  expect(result).toMatchObject({ verdict: { symptom: "runaway" }, history: [5000] });
});

test("a silent program is ended as hung", async () => {
  await standIn.steer([{ act: "hang" }]);
  expect((await grid.runStep(point, {}, { silenceMs: 200 })).verdict.symptom).toBe("hung");
  await isGone((await firstRun()).pid);
});

test("a program that keeps writing outlasts the silence limit", async () => {
  await replaceProgram("#!/bin/sh\nwhile :; do echo on; sleep 0.02; done");
  const { verdict } = await grid.runStep(point, {}, { silenceMs: 700, timeLimitMs: 1500 });
  expect(verdict.symptom).toBe("time_limit");
});

test("a killed run reports its CPU time", async () => {
  await standIn.steer([{ act: "spin" }]);
  const { verdict, cpuS, wallS } = await grid.runStep(point, {}, { timeLimitMs: 1000 });
  expect(verdict.symptom).toBe("time_limit");
  expect(cpuS).toBeGreaterThan(0.01);
  expect(cpuS).toBeLessThan(wallS + 0.05);
});

test("abort ends the program and what it started", async () => {
  await replaceProgram(`#!/bin/sh\nsleep 1000 &\necho $! >${root}/next; mv ${root}/next ${root}/pid; wait`);
  const control = new AbortController();
  const running = grid.runStep(point, {}, { signal: control.signal });
  const pid = Number(await until(() => readFile(join(root, "pid"), "utf8").catch(() => undefined)));
  control.abort();
  expect((await running).verdict.symptom).toBe("interrupted");
  await isGone(pid);
});

test("runs that follow one another each get their own CPU time and words, and leave nothing running", async () => {
  const work = "i=0; while [ $((i += 1)) -lt 200000 ]; do :; done";
  await replaceProgram(`#!/bin/sh\nsleep 1000 &\necho $! >${root}/pid; ${work}; echo first; echo busy >&2`);
  const first = await grid.runStep(point);
  const pid = Number(await readFile(join(root, "pid"), "utf8"));
  await replaceProgram("#!/bin/sh\necho second; echo idle >&2");
  const second = await grid.runStep(point);
  expect(second.cpuS).toBeLessThan(first.cpuS / 2);
  expect([first, second].map(({ archive }) => text(archive["stderr.txt"]))).toEqual(["busy\n", "idle\n"]);
  await isGone(pid);
});

test("the program dies with a process that is killed outright", async () => {
  await standIn.steer([{ act: "hang" }]);
  const script = `const { prepareIn } = await import(${JSON.stringify(packagePath("test/support/stand-in-engine.ts"))});
    await (await prepareIn(...process.argv.slice(1))).runStep({ teff: 30000, logg: 5 });`;
  const args = ["--import", "tsx", "--input-type=module", "-e", script, scratch, standIn.dir];
  const worker = spawn(process.execPath, args, { cwd: packagePath(), stdio: "inherit" });
  const { pid } = await firstRun();
  worker.kill("SIGKILL");
  await isGone(pid);
});

test("the program does not see our environment", async () => {
  await replaceProgram("#!/bin/sh\nenv");
  const seen = text((await grid.runStep(point)).archive["output.6"]);
  expect(seen).toContain("PATH=");
  expect(seen).not.toMatch(/HOME=|STARGRID|JEST/);
});

test("a full disk is the node's fault", async () => {
  await standIn.steer([{ act: "disk-full" }]);
  await expect(grid.runStep(point)).rejects.toThrow(NodeFault);
});

test.each([
  ["of another system", Buffer.from([0xcf, 0xfa, 0xed, 0xfe, 7, 0, 0, 1, 0, 40, 0, 10])],
  ["without its loader", "#!/no/such/loader\n"],
])("an executable %s makes the node unfit", async (_, content) => {
  await replaceProgram(content);
  await expect(grid.runStep(point)).rejects.toThrow(UnfitNode);
});

test("no file name leads out of the run's folder", async () => {
  const files = { ...grid.model.files, "../escaped": "/dev/null" };
  await expect(grid.runStep(point, {}, { files })).rejects.toThrow("cannot name a file");
  expect(await readdir(scratch)).toEqual([]);
});

test("the user's keywords win over tuning, and the point sets VTB and IATREF", async () => {
  const request = { tuning: { ITEK: 1, NLAMBD: 6, CHMAXT: 1e-10 }, userKeywords: { ITEK: 3 } };
  const { archive } = await grid.runStep({ ...point, vturb: 5, loghe: 3 }, request);
  expect(text(archive.keywords)).toBe("IATREF=2\nITEK=3\nNLAMBD=6\nCHMAXT=1e-10\nSTRL1=0\nSTRL2=0\nVTB=5\n");
});

test("a start with other depths or levels is fitted to the run", async () => {
  const other = await prepareIn(scratch, standIn.dir, { model: { atoms: "hhecno", keywords: { ND: 50 } } });
  const start = (await other.runStep(point)).atmosphere;
  const seed = parseAtmosphere((await grid.runStep(point, { start })).archive["fort.8"]);
  expect([seed.mass.length, seed.columns]).toEqual([70, 3]);
  expect(seed.mass.at(-1)).toBe(parseAtmosphere(start).mass.at(-1));
});

test("an archive repeats its run beside the runtime's files", async () => {
  const { archive, atmosphere } = await grid.runStep(point);
  for (const [name, bytes] of Object.entries(archive)) await writeFile(join(standIn.dir, name), bytes);
  execFileSync("sh", [join(standIn.dir, "run.sh")]);
  expect(await readFile(join(standIn.dir, "fort.7"), "utf8")).toBe(text(atmosphere));
});

test("the stand-in can need a near seed, and can fail only once", async () => {
  const start = (await grid.runStep(point)).atmosphere;
  await standIn.steer([
    { teff: [31000, 40000], needsSeedWithin: 0.1 },
    { teff: 20000, times: 1, act: "stall" },
  ]);
  const converges = async (teff, start) =>
    (await grid.runStep({ ...point, teff }, { start })).verdict.converged;
  expect([await converges(31000), await converges(31000, start), await converges(40000, start)]).toEqual([
    false,
    true,
    false,
  ]);
  expect([await converges(20000), await converges(20000)]).toEqual([false, true]);
});

test("an installation is listed, or the message says what it lacks", async () => {
  expect(Object.keys(await listInstallation(standIn.dir))).toEqual(
    expect.arrayContaining(["tlusty/tlusty.exe", "synspec/synspec.exe", "data/h1.dat"]),
  );
  await rm(join(standIn.dir, "synspec"), { recursive: true });
  await expect(listInstallation(standIn.dir)).rejects.toThrow("lacks synspec/synspec.exe");
  await expect(listInstallation(undefined)).rejects.toThrow(/TLUSTY is not set.*http.*data\//s);
});

test("a run that goes on reports its changes, and the model that it has written", async () => {
  const seen = [];
  const control = new AbortController();
  const onIteration = async (history, latestModel) => {
    seen.push([
      history,
      parseAtmosphere(await until(() => latestModel().catch(() => undefined))).mass.length,
    ]);
    control.abort();
  };
  await standIn.steer([{ act: "relapse-then-hang" }]);
  await grid.runStep(point, { onIteration }, { signal: control.signal });
  expect(seen).toEqual([[[0.005, 0.25], 70]]);
});
