import { expect, test } from "@jest/globals";
import { parseAtmosphere } from "../../../engines/tlusty/input/atmosphere-file.js";
import { stageJobs } from "./stage-jobs.js";

const tlusty = process.env.TLUSTY as string;

test("a seeded model has the cold chain's depths and temperatures, in fewer iterations", async () => {
  const at = (teff: number) => ({ teff, logg: 5.6, loghe: -3 });
  const { solve } = stageJobs(tlusty);
  await solve(at(36000));
  await solve(at(40000));
  const seeded = await solve(at(38000));
  const cold = await solve(at(38000), { model: { start: "cold" } });
  expect(seeded.attempts.slice(0, 2).map(({ step }) => step)).toEqual(["nl-sketch", "nl"]);
  const iterationsOf = ({ attempts }) =>
    attempts.flatMap(({ step, history }) => (step === "nl" ? history : [])).length;
  expect(iterationsOf(seeded)).toBeLessThan(0.7 * iterationsOf(cold));
  const [ours, stock] = [seeded, cold].map(({ atmosphere }) => parseAtmosphere(atmosphere));
  expect(ours.mass).toEqual(stock.mass);
  for (let i = 0; i < ours.values.length; i += ours.columns) {
    expect(Math.abs(ours.values[i] / stock.values[i] - 1)).toBeLessThan(0.001);
  }
}, 600_000);

test("a helium-rich point whose cold chain diverges is rescued from its neighbour", async () => {
  const { solve } = stageJobs(tlusty);
  await solve({ teff: 20000, logg: 5, loghe: 0 });
  const { attempts, failure, data } = await solve(
    { teff: 20000, logg: 5, loghe: 1 },
    { model: { start: "cold" } },
  );
  expect(failure).toBeUndefined();
  expect(attempts[0].verdict.converged).toBe(false);
  expect(data.seeds).toMatchObject([{ params: { loghe: 0 }, weight: 1 }]);
}, 600_000);

test("a B star with a maser converges within the 30 iterations of one stock run", async () => {
  const { attempts, failure } = await stageJobs(tlusty).solve({ teff: 22000, logg: 4, loghe: -0.7 });
  expect(failure).toBeUndefined();
  const changes = attempts.filter(({ step }) => step === "nl").flatMap(({ history }) => history);
  expect(changes.length).toBeLessThan(30);
}, 600_000);

test("a point that only the gas's absorption puts beyond the Eddington limit spends no remedy", async () => {
  const { attempts, failure } = await stageJobs(tlusty).solve({ teff: 45000, logg: 3.45, loghe: -1 });
  expect(failure).toEqual({ kind: "eddington", reason: expect.stringContaining("grey atmosphere") });
  expect(attempts).toEqual([]);
});

test("a helium-rich model is the same from a cold start and from a far seed", async () => {
  const point = { teff: 42000, logg: 5.8, loghe: 2 };
  const { solve } = stageJobs(tlusty);
  await solve({ ...point, teff: 45000, loghe: 1.5 });
  const [seeded, cold] = [await solve(point), await solve(point, { model: { start: "cold" } })];
  expect(seeded.attempts[0].seeds).toHaveLength(1);
  const [one, other] = [seeded, cold].map(({ atmosphere }) => parseAtmosphere(atmosphere));
  // With TLUSTY's default STRL1 two such models differ by 270 K.
  for (let i = 0; i < one.values.length; i += one.columns)
    expect(Math.abs(one.values[i] - other.values[i])).toBeLessThan(15);
}, 600_000);

test("a white dwarf that needs convection fails unless the user chooses, and converges with it", async () => {
  const solve = (teff, convection) =>
    stageJobs(tlusty).solve({ teff, logg: 8 }, { model: { atoms: "h", convection } });
  expect((await solve(12000, undefined)).failure.kind).toBe("convective");
  expect((await solve(20000, undefined)).failure).toBeUndefined();
  const { failure, data } = await solve(12000, true);
  expect(failure).toBeUndefined();
  expect(data.flux_error).toBeLessThan(0.005);
}, 600_000);
