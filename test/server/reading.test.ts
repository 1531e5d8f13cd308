import { expect, test } from "@jest/globals";
import { pauseGrid, resumeGrid } from "../../grids/control/control.js";
import { hourlyRate, pointsPerHour } from "../../grids/status/pace.js";
import { Recent } from "../../server/recent.js";
import { decodeSpectrum } from "../../shared/domain/spectrum-bytes.js";
import { newServer } from "../support/api.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";

const name = '$a/b <i>"?#%';
const at = `/api/grids/${encodeURIComponent(name)}`;

test("a finished grid is read whole: progress, map, failures, provenance, files, nodes and metrics", async () => {
  const project = await newProject({ rules: [{ teff: 32000, logg: 5.4, act: "nan" }] });
  const { get, post, request } = await newServer(project);
  await project.compute({
    name,
    axes: { teff: [30000, 32000], logg: [5.2, 5.4] },
    spectrum: { range: [4000, 4100] },
  });

  expect((await get("/api/grids")).grids).toMatchObject([
    { grid: name, state: "done", spectra: 3, failed: 1, time_left_s: null },
  ]);
  expect(await (await request("GET", `${at}/source`)).text()).toContain("axes:");

  const map = await get(`${at}/map`);
  const rows = map.state.map((state, i) => [
    ...map.axes.map(({ values, index }) => values[index[i]]),
    map.states[state],
    map.flux_error[i] !== null,
  ]);
  expect(rows.sort()).toEqual([
    [30000, 5.2, "done", true],
    [30000, 5.4, "done", true],
    [32000, 5.2, "done", true],
    [32000, 5.4, "failed", false],
  ]);

  const provenance = await get(`${at}/point?teff=30000&logg=5.2`);
  const point = `/api/points/${provenance.rec_id}`;
  expect((await get(`${point}/neighbours`)).points.map(({ params }) => params)).toEqual([
    { teff: 32000, logg: 5.2 },
    { teff: 30000, logg: 5.4 },
  ]);
  const raw = await request("GET", `${point}/files/spectrum.f64`);
  expect(decodeSpectrum(await raw.bytes()).flux).toHaveLength(provenance.spectrum.result.samples);
  const archive = `${point}/files/${provenance.model.attempts.at(-1).scene}/entries`;
  expect((await get(archive)).entries).toContainEqual({ name: "run.sh", length: expect.any(Number) });
  const script = await request("GET", `${archive}/run.sh`);
  expect([script.headers.get("content-type"), await script.text()]).toEqual([
    "text/plain; charset=utf-8",
    expect.stringContaining("tlusty"),
  ]);
  expect((await request("GET", `${archive}/constructor`)).status).toBe(404);

  await project.store.db.collection("fs.chunks").updateMany({}, { $set: { data: Buffer.from("x") } });
  expect(await (await request("GET", `${point}/files/model.7`)).json()).toMatchObject({
    kind: "damaged_file",
  });

  expect((await get("/api/streams")).stages[1]).toMatchObject({
    stage: "model",
    depth: 0,
    channel: { done: 3, failed: 1 },
  });
  expect((await get("/api/nodes")).nodes).toMatchObject([{ online: false, slots: 2 }]);
  expect((await get("/api/sniffer-log?sniffer=model&limit=2")).passes).toMatchObject([
    { sniffer: "model" },
    { sniffer: "model" },
  ]);
  expect(await (await request("GET", "/metrics")).text()).toContain(
    'stargrid_grid_spectra{grid="$a/b <i>\\"?#%"} 3',
  );

  const [failure] = (await get(`${at}/failures`)).kinds;
  expect(failure).toMatchObject({
    stage: "model",
    count: 1,
    examples: [{ params: { teff: 32000, logg: 5.4 } }],
  });
  expect(await post(`${at}/retry?kind=other`)).toEqual({ retried: 0 });
  expect(await post(`${at}/retry?kind=${failure.kind}`)).toEqual({ retried: 1 });
  expect(await get(at)).toMatchObject({ failed: 0, state: "running" });
});

test("pages of a range query hold each point once, in order, whatever their size", async () => {
  const project = await newProject();
  const { get } = await newServer(project);
  const axes = { teff: { from: 30000, to: 35000, step: 1000 }, logg: [5, 5.5, 6], loghe: [-3, -2, -1] };
  await project.submit({ name, axes });
  project.startSniffers();
  project.startWorker({ stages: ["grid"] });
  await until(async () => (await project.store.points.countDocuments()) === 54);
  const query = `${at}/points?teff=31000..34000&logg=5.5..`;
  const whole = await get(query);
  expect(whole).toMatchObject({ total: 24, next: null });
  const places = whole.points.map(({ params }) => params.teff + params.logg);
  expect(places).toEqual(places.toSorted());
  for (const limit of [1, 5, 6, 24]) {
    const ids = [];
    for (let after = ""; after !== null; ) {
      const page = await get(`${query}&limit=${limit}${after}`);
      ids.push(...page.points.map(({ rec_id }) => rec_id));
      after = page.next && `&after=${page.next}`;
    }
    expect(ids).toEqual(whole.points.map(({ rec_id }) => rec_id));
  }
  await expect(get(`${at}/points?logfe=-4`)).rejects.toThrow("has no axis logfe");
});

test("viewers who ask together share one computation, and a failure is not kept", async () => {
  const recent = new Recent();
  let count = 0;
  const ask = () => recent.get(["key"], async () => ++count);
  await expect(recent.get(["key"], () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  expect(await Promise.all([ask(), ask(), ask()])).toEqual([1, 1, 1]);
  recent.forget();
  expect(await ask()).toBe(2);
  await until(async () => (await ask()) === 3);
});

test("the rate follows the latest results, of quick grids and slow ones", () => {
  const every = (ms, count) => Array.from({ length: count }, (_, i) => (i + 0.5) * ms);
  const day = 86_400_000;
  expect(hourlyRate([], day)).toBeNull();
  expect(hourlyRate(every(1000, 30), 30_000)).toBe(3600);
  expect(hourlyRate(every(1000, 5001), day)).toBe(3600);
  expect(hourlyRate(every(1, 5001), day) / 3_600_000).toBeCloseTo(1);
  expect(hourlyRate(every(3_600_000, 100), 9 * day)).toBeCloseTo(1, 1);
  expect(hourlyRate([1000], 7_200_000)).toBe(0.5);
});

test("the rate leaves out the time for which a grid was paused", async () => {
  const { store, compute } = await newProject();
  await compute({ name: "g", axes: { teff: [30000, 32000], logg: 5.4 } });
  const yesterday = new Date(Date.now() - 86_400_000);
  await store.grids.updateOne({}, { $set: { submitted_at: yesterday } });
  await store.models.updateMany({}, { $set: { finished_at: yesterday } });
  await pauseGrid(store, "g");
  await resumeGrid(store, "g");
  expect(await pointsPerHour(store, "g")).toBeNull();
  await store.models.updateOne({}, { $currentDate: { finished_at: true } });
  expect(await until(() => pointsPerHour(store, "g"))).toBeGreaterThan(1);
});
