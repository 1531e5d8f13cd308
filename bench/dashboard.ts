import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import type { Page } from "playwright-core";
import { stringify } from "yaml";
import { startServer } from "../server/listen.js";
import type { Store } from "../shared/db/store.js";
import { counted } from "../shared/domain/counted.js";
import { Channel, SpectrumFile } from "../shared/domain/records.js";
import { encodeSpectrum } from "../shared/domain/spectrum-bytes.js";
import { HOST, launchChromium } from "../test/dashboard/chromium.js";
import { expandGrid, median, openRig, STARGRID, timedMs } from "./rig.js";

// Times the built page in Chromium. The results that it shows are made up: only their number matters.
// Give a folder to keep a screenshot of each view.

const SAMPLES = 1_000_000;
const TOKENS = { control: "bench-control", read: "bench-read", worker: "bench-worker" };
const [shots] = process.argv.slice(2);

const say = (what: string, ms: number, cpuMs?: number) => {
  const cell = (value = 0) => `${counted(Math.round(value))} ms`.padStart(10);
  console.log(
    `  ${what.padEnd(28)}${cell(ms)}${cpuMs === undefined ? "" : `${cell(cpuMs)} of the page's CPU`}`,
  );
};
/** A second frame begins only once the first has been painted. */
const PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";

/** 100,000 points in one Teff–log g plane, the worst case for the map: 89% done, 1% failed, 10% waiting. */
async function fillMap(store: Store): Promise<void> {
  const axes = { teff: { from: 20000, to: 39950, step: 50 }, logg: { from: 5, to: 7.49, step: 0.01 } };
  await expandGrid(store, stringify({ name: "map", engine: "lte", axes }));
  const failure = { kind: "slow", reason: "Made up." };
  const failing = { "params.teff": { $gte: 37500 }, "params.logg": { $lt: 5.2 } };
  await store.points.updateMany({ "params.logg": { $lt: 7.25 } }, { $set: { _ch001: Channel.Done } });
  await store.points.updateMany(failing, { $set: { _ch001: Channel.Failed, _ch001_failure: failure } });
  const result = { next_recipe: null, finished_at: "$$NOW", cpu_s: { $add: [1, { $rand: {} }] } };
  await store.points
    .aggregate([{ $match: { grid: "map", _ch001: Channel.Done } }, { $set: result }, { $merge: "model_out" }])
    .toArray();
}

/** Nine real points, whose spectra are then replaced by long ones with a forest of lines. */
async function fillSpectra(store: Store, env: NodeJS.ProcessEnv): Promise<void> {
  const file = join(store.settings.home, "long.yaml");
  const axes = { teff: [30000, 32000, 34000], logg: [5.4, 5.6, 5.8] };
  await writeFile(file, stringify({ name: "long", engine: "lte", axes, spectrum: { range: [4000, 4100] } }));
  await execa(process.execPath, [STARGRID, "run", file], { env });
  for (const { _id, params } of await store.spectra.find().toArray()) {
    const wavelength = new Float64Array(SAMPLES).map((_, i) => 3000 + i * 0.005);
    const continuum = wavelength.map((w) => params.teff ** 2 * (4000 / w) ** 4);
    const flux = continuum.map(
      (level, i) => level * (1 - 0.8 * (Math.sin(i / 7.3) * Math.sin(i / params.logg / 9)) ** 40),
    );
    const stored = await store.files.write(
      SpectrumFile.Spectrum,
      encodeSpectrum({ wavelength, flux, continuum }),
    );
    await store.spectra.updateOne(
      { _id },
      { $set: { files: [stored], samples: SAMPLES, range: [3000, 8000] } },
    );
  }
}

/** Prints the median of the times that `rounds` give, and the mean CPU time of the page's main thread. */
async function measure(page: Page, what: string, rounds: (() => Promise<number>)[]) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const cpuMs = async () =>
    1000 *
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")!.value;
  const before = await cpuMs();
  const times: number[] = [];
  for (const round of rounds) times.push(await round());
  say(what, median(times), ((await cpuMs()) - before) / rounds.length);
  await devtools.detach();
  if (shots) await page.screenshot({ path: join(shots, `${what}.png`) });
}

/** Exists only in the functions that Playwright runs in the page. */
declare const document: { querySelector(selector: string): unknown };

function timeOpening(page: Page, what: string, act: () => Promise<unknown>, shown: string) {
  const open = async () => {
    await act();
    await page.waitForFunction((selector) => document.querySelector(selector), shown, { polling: 20 });
    await page.evaluate(PAINTED);
  };
  return measure(page, what, [() => timedMs(open)]);
}

/** From an event to the painted frame, by the page's clock, nine times. */
function timeResponse(page: Page, what: string, scripts: string[]) {
  const round = (_: unknown, i: number) => () =>
    page.evaluate<number>(`(async () => {
      const began = performance.now(); ${scripts[i % scripts.length]};
      await ${PAINTED}; return performance.now() - began })()`);
  return measure(page, what, Array.from({ length: 9 }, round));
}

const press = (key: string) =>
  `document.querySelector("[role=application]").dispatchEvent(new KeyboardEvent("keydown", { key: "${key}" }))`;
const choose = (query: string) => `location.hash = location.hash.split("?")[0] + "?${query}"`;

const rig = await openRig();
const browser = await launchChromium();
try {
  await rig.withProject(async (store, env) => {
    await fillSpectra(store, env);
    await fillMap(store);
    const server = await startServer(store, { host: "127.0.0.1", port: 0, tokens: TOKENS });
    const origin = server.url.replace("127.0.0.1", HOST);
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    try {
      await page.goto(`${origin}/#token=${TOKENS.read}`);
      await page.getByText("of 100,000").waitFor();
      await timeResponse(page, "nothing, for comparison", [""]);

      console.log("A map of 100,000 points");
      await timeOpening(page, "open the map", () => page.goto(`${origin}/#/grids/map`), ".kiel canvas");
      const served = `performance.getEntriesByName("${origin}/api/grids/map/map")[0].duration`;
      say("  of which the API", await page.evaluate(served));
      await timeResponse(page, "colour the map", [choose("colour=cpu_s"), choose("")]);
      await timeResponse(page, "step to a point", [press("ArrowLeft")]);
      await timeResponse(page, "zoom the map", [press("+"), press("-")]);

      console.log(`A spectrum of ${counted(SAMPLES)} samples`);
      const point = `${origin}/#/grids/long/teff=32000,logg=5.6`;
      await timeOpening(page, "open the spectrum", () => page.goto(point), ".spectrum canvas");
      await timeResponse(page, "zoom the spectrum", [press("+"), press("-")]);
      await timeResponse(page, "normalise", [choose("normalised"), choose("")]);
      await timeOpening(
        page,
        "overlay four neighbours",
        () => page.evaluate(choose("neighbours")),
        ".legend input",
      );
      await timeResponse(page, "zoom all five", [press("+"), press("-")]);
    } finally {
      await page.close();
      await server.close();
    }
  });
} finally {
  await browser.close();
  await rig.close();
}
