import { expect, test } from "@jest/globals";
import { parseAtmosphere } from "../../../engines/tlusty/input/atmosphere-file.js";
import { modelResultSchema } from "../../../shared/domain/model-result.js";
import { unzipFiles } from "../../../shared/files/zip.js";
import { tempFolder } from "../../support/servers.js";
import { makeStandIn, type Rule } from "../../support/stand-in.js";
import { until } from "../../support/until.js";
import { stageJobs } from "./stage-jobs.js";

const at = (teff: number) => ({ teff, logg: 5.5, loghe: -2 });
const stepsOf = ({ attempts }) => attempts.map(({ step, verdict }) => `${step} ${verdict.symptom ?? "ok"}`);

const massesOf = async (file, { scene }) => parseAtmosphere((await unzipFiles(file(scene)))["fort.8"]).mass;

async function setUp(rules: Rule[] = []) {
  const standIn = await makeStandIn(tempFolder("tlusty"), { rules });
  return { standIn, ...stageJobs(standIn.dir) };
}

test("the first point runs the chain, and one between two others only the last step and its coarse run", async () => {
  const { solve } = await setUp();
  expect(stepsOf(await solve(at(30000)))).toEqual(["lte ok", "nc ok", "nl-sketch ok", "nl ok"]);
  await solve(at(34000));
  const between = await solve(at(32000));
  expect(stepsOf(between)).toEqual(["nl-sketch ok", "nl ok"]);
  const { seeds, attempts } = modelResultSchema.parse(between.data);
  expect(seeds.map(({ weight }) => weight.toFixed(1))).toEqual(["0.5", "0.5"]);
  expect(attempts.map(({ keywords, start }) => [keywords.ND, start])).toEqual([
    [35, "2 neighbours, interpolated"],
    [undefined, "the coarse run, corrected by 2 neighbours"],
  ]);
  expect(parseAtmosphere(between.atmosphere).mass).toHaveLength(70);
  expect(between.cpu_s).toBe(attempts[0].cpu_s + attempts[1].cpu_s);
  expect(Object.keys(await unzipFiles(between.file("2-nl.zip")))).toEqual(
    expect.arrayContaining(["fort.8", "input.5", "linearised-he2.dat", "run.sh"]),
  );
});

test("a chain of one step begins from grey on all its depths", async () => {
  const { solve } = await setUp();
  const { attempts } = await solve(at(30000), { model: { chain: [{ name: "nl", lines: true }] } });
  expect(attempts.map(({ step, keywords }) => [step, keywords.ND])).not.toContainEqual(["nl-sketch", 35]);
  expect(attempts.at(-1).verdict.converged).toBe(true);
});

test("a coarse run that hovers near its solution still starts the last step", async () => {
  const { solve } = await setUp([{ step: "nl", act: "hover", times: 1 }]);
  const { attempts } = await solve(at(30000));
  expect(stepsOf({ attempts })).toEqual(["lte ok", "nc ok", "nl-sketch ok", "nl ok"]);
  expect(attempts.at(-1).start).toBe("the coarse run");
});

test("a run that relapses is ended, converges on shifted depths, and is then repeated on its own", async () => {
  const { solve } = await setUp([
    { step: "nl", act: "relapse-then-hang", times: 2 },
    { step: "nl", act: "hover", times: 1 },
  ]);
  const { attempts, file } = await solve(at(30000));
  expect(stepsOf({ attempts }).slice(3, 5)).toEqual(["nl runaway", "nl ok"]);
  expect(attempts[5].remedy).toBe("upper depths moved, and moved back");
  expect(await massesOf(file, attempts.at(-1))).toEqual(await massesOf(file, attempts[3]));
});

test("a run that relapses again and again has the upper depths of its own start shifted in turn", async () => {
  const { solve } = await setUp([
    { step: "nl", act: "relapse-then-hang", times: 5 },
    { step: "nl", act: "hover", times: 1 },
  ]);
  const { attempts, file } = await solve(at(30000));
  expect(stepsOf({ attempts }).slice(3, 7)).toEqual(new Array(4).fill("nl runaway"));
  expect(attempts[6].remedy).toBe("upper depths moved down by 0.06 of a step");
  const [own, up, down] = await Promise.all([3, 5, 6].map((i) => massesOf(file, attempts[i])));
  const stepsMoved = (mass) => Math.log(mass[20] / own[20]) / Math.log(own[21] / own[20]);
  expect(stepsMoved(up)).toBeCloseTo(-0.06, 3);
  expect(stepsMoved(down)).toBeCloseTo(0.06, 3);
  expect([down[0], ...down.slice(40)]).toEqual([own[0], ...own.slice(40)]);
});

test("the user's keywords win over ours", async () => {
  const { solve } = await setUp();
  const { data } = await solve(at(30000), { model: { keywords: { ITEK: 9 } } });
  expect(data.keywords).toMatchObject({ ITEK: 9, ORELAX: 1.25, NLAMBD: 1 });
});

test("models of other physics are left out while there are near ones of the point's own", async () => {
  const { solve } = await setUp();
  await solve(at(30000));
  await solve(at(32000), { model: { chain: [{ name: "lte", lte: true }] } });
  expect((await solve(at(32000))).data.seeds.map(({ params }) => params.teff)).toEqual([30000]);
});

test("seeds are sought only in the families that the recipe names, as a server allows no others", async () => {
  const { solve, familiesAsked } = await setUp();
  const model = { start: "seed" };
  await solve(at(30000), { model, policy: { seed_families: undefined } });
  expect(familiesAsked.size).toBe(1);
  await solve(at(30000), { model });
  expect(familiesAsked.size).toBe(2);
});

test("start: seed with no model waits for one, and runs nothing", async () => {
  const { solve, standIn } = await setUp();
  const { failure } = await solve(at(30000), { model: { start: "seed" } });
  expect(failure.kind).toBe("no_seed");
  expect(failure.retry_within).toBeGreaterThan(1000);
  expect(await standIn.runs()).toEqual([]);
});

test("a point beyond the Eddington limit runs nothing, and is not tried again", async () => {
  const { solve, standIn } = await setUp();
  const { failure } = await solve({ teff: 60000, logg: 3 });
  expect(failure).toEqual({ kind: "eddington", reason: expect.stringContaining("Eddington") });
  expect(await standIn.runs()).toEqual([]);
});

test("a point that only a near seed converges is reached through intermediate points", async () => {
  const { solve, standIn } = await setUp();
  await solve(at(30000));
  await standIn.steer([{ needsSeedWithin: 0.03 }, { step: "trial", act: "nan" }]);
  const { attempts, failure } = await solve(at(33000));
  expect(failure).toBeUndefined();
  const walked = attempts.filter(
    ({ remedy, verdict }) => remedy?.startsWith("steps") && verdict.symptom !== "not_finite",
  );
  expect(walked.map(({ params }) => Math.round(params.teff / 100))).toEqual([307, 315, 322, 330]);
});

test("a failure names the symptom and the remedies, keeps each run archive, and a retry begins afresh", async () => {
  const { solve, standIn } = await setUp([{ step: "nl", act: "stall" }]);
  const failed = await solve(at(30000));
  expect(failed.failure).toMatchObject({
    kind: "stalled",
    reason: expect.stringMatching(/stalled.*damping/),
  });
  for (const { verdict, scene } of failed.attempts) {
    if (!verdict.converged) expect(await unzipFiles(failed.file(scene))).toHaveProperty(["output.6"]);
  }
  await standIn.steer([]);
  const retried = await solve(at(30000), { progress: failed });
  expect(stepsOf(retried)).toEqual([...stepsOf(failed), "lte ok", "nc ok", "nl-sketch ok", "nl ok"]);
  expect(retried.cpu_s).toBeGreaterThanOrEqual(failed.cpu_s);
});

test("an interrupted chain goes on from its last finished step, and keeps the killed run", async () => {
  const { solve, standIn, checkpoints } = await setUp([{ step: "nl", act: "spin" }]);
  const controller = new AbortController();
  const solving = solve(at(30000), { model: { start: "cold" }, signal: controller.signal });
  await until(async () => (await standIn.runs()).length === 3);
  controller.abort();
  await expect(solving).rejects.toThrow();
  await standIn.steer([]);
  const resumed = await solve(at(30000), { model: { start: "cold" }, progress: checkpoints.at(-1) });
  expect(stepsOf(resumed)).toEqual(["lte ok", "nc ok", "nl interrupted", "nl ok"]);
  expect((await standIn.runs()).map(({ step }) => step)).toEqual(["lte", "nc", "nl", "nl"]);
});

test("a run that is killed from outside is a crash, and spends no remedy", async () => {
  const { solve, checkpoints } = await setUp([{ step: "nl", act: "kill-self", times: 1 }]);
  await expect(solve(at(30000))).rejects.toThrow(/killed from outside/);
  const { attempts } = await solve(at(30000), { progress: checkpoints.at(-1) });
  expect(attempts.at(-1)).not.toHaveProperty("remedy");
});

test("a helium-rich model's last run has more continuum frequencies", async () => {
  const { solve } = await setUp();
  const frequenciesAt = async (loghe) => {
    const { attempts, file } = await solve({ teff: 40000, logg: 5.8, loghe });
    return /(\d+) +! NFREAD/.exec((await unzipFiles(file(attempts.at(-1).scene)))["input.5"].toString())[1];
  };
  expect([await frequenciesAt(0), await frequenciesAt(1)]).toEqual(["50", "1000"]);
});
