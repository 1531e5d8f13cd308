import { expect, test } from "@jest/globals";
import type { Preparation } from "../../../engines/engine.js";
import { decodeSpectrum } from "../../../shared/domain/spectrum-bytes.js";
import { unzipFiles } from "../../../shared/files/zip.js";
import { spectrumStage } from "../../../stages/spectrum/spectrum-stage.js";
import type { Checkpoint, Outcome } from "../../../stages/stage.js";
import { contextOf, lteModel, prepare } from "../../engines/tlusty/synspec/harness.js";
import { tempFolder } from "../../support/servers.js";
import { makeStandIn, type Rule } from "../../support/stand-in.js";
import { until } from "../../support/until.js";

/** Starts the stage on a model whose earlier tries took 7 s. */
async function start(act?: Rule["act"]) {
  const standIn = await makeStandIn(tempFolder("tlusty"), { rules: [{ program: "synspec", act }] });
  const { params, atmosphere } = await lteModel(standIn.dir, { teff: 30000, logg: 5.5 });
  const { spectrum } = await prepare(standIn.dir, { range: [4000, 4100] });
  const controller = new AbortController();
  const saved: Checkpoint[] = [];
  const job = {
    record: { coords: params, user_keywords: {}, files: [{ name: "model.7" }] },
    recipe: { engine: "tlusty" },
    progress: { data: {}, cpu_s: 7, files: [] },
    context: contextOf(spectrum as Preparation, controller.signal),
    services: { read: async () => atmosphere },
    save: async (checkpoint: Checkpoint) => saved.push(checkpoint),
  };
  return { outcome: spectrumStage(job as never), controller, saved, standIn };
}

const contentOf = ({ files }: Outcome, name: string) =>
  (files.find((file) => file.name === name) as { content: Uint8Array }).content;

test("a spectrum is recorded with its range, its inputs and the CPU of every try", async () => {
  const outcome = await (await start()).outcome;
  const { wavelength } = decodeSpectrum(contentOf(outcome, "spectrum.f64"));
  expect(outcome.data).toEqual({ range: [4000, 4100], medium: "vacuum", samples: wavelength.length });
  expect(outcome.cpu_s).toBeGreaterThanOrEqual(7);
  expect(Object.keys(await unzipFiles(contentOf(outcome, "synspec.zip")))).toContain("fort.55");
});

test.each([
  ["short", /covers only/],
  ["nan", /is NaN/],
  ["crash", /last message/],
] as const)("a run that ends %s fails, and keeps its run archive", async (act, reason) => {
  const outcome = await (await start(act)).outcome;
  expect(outcome.failure).toEqual({ kind: "spectrum", reason: expect.stringMatching(reason) });
  const archive = await unzipFiles(contentOf(outcome, "synspec.zip"));
  expect(Object.keys(archive)).toEqual(expect.arrayContaining(["run.sh", "fort.8", "fort.19"]));
});

test("an interrupted run saves its CPU time and is no failure", async () => {
  const { outcome, controller, saved, standIn } = await start("hang");
  await until(async () => (await standIn.runs("synspec")).length > 0);
  controller.abort(new Error("stopping"));
  await expect(outcome).rejects.toThrow("stopping");
  expect(saved[0]?.cpu_s).toBeGreaterThanOrEqual(7);
});

test("a program killed from outside is a crash, not a failure of the point", async () => {
  const { outcome, saved } = await start("kill-self");
  await expect(outcome).rejects.toThrow("SYNSPEC was killed");
  expect(saved).toHaveLength(1);
});
