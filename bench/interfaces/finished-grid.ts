import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { formatAtmosphere } from "../../engines/tlusty/input/atmosphere-file.js";
import { levelCount } from "../../engines/tlusty/input/model-settings.js";
import { PRESETS } from "../../engines/tlusty/input/presets.js";
import { writeInput } from "../../engines/tlusty/input/write-input.js";
import type { Store } from "../../shared/db/store.js";
import { Channel, GridState, type PointRecord, SpectrumFile } from "../../shared/domain/records.js";
import { STAGE_COLLECTIONS } from "../../shared/domain/stages.js";
import { zipFiles } from "../../shared/files/zip.js";
import { makeStandIn } from "../../test/support/stand-in.js";
import { expandGrid, gridText, type Rig, STARGRID } from "../rig.js";

const SPECTRUM = { spectrum: { range: [4000, 4100] } };
/** One point in a hundred. */
const FAILING = { "params.logg": 6.8, "params.loghe": -4 };

/** A grid named "bench", with 99% of its points done and 1% failed. */
export interface FinishedGrid {
  store: Store;
  env: NodeJS.ProcessEnv;
  /** Holds bench.yaml, and old.5 and old.7 to import. */
  folder: string;
  /** The one whose results were computed. The others share its files, as only their number matters. */
  point: PointRecord;
}

export function withFinishedGrid(rig: Rig, points: number, use: (grid: FinishedGrid) => Promise<void>) {
  return rig.withProject(async (store, settings) => {
    // An import needs an installation's atoms, and runs no program.
    const env = { ...settings, TLUSTY: (await makeStandIn(await mkdtemp(join(rig.home, "tlusty-")))).dir };
    const folder = await mkdtemp(join(rig.home, "grid-"));
    const files = {
      "bench.yaml": gridText(points, SPECTRUM),
      "one.yaml": gridText(1, SPECTRUM),
      ...oldModel(),
    };
    for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
    await execa(process.execPath, [STARGRID, "run", "one.yaml"], { env, cwd: folder });
    const point = (await store.points.findOne())!;
    await addArchive(store);
    await expandGrid(store, files["bench.yaml"]);
    await copyResults(store, point);
    await use({ store, env, folder, point });
  });
}

/** The built-in engine keeps no run archives. */
async function addArchive(store: Store): Promise<void> {
  const archive = await zipFiles({ "output.6": Buffer.alloc(2 ** 18, "A line of a log.\n") });
  await store.spectra.updateOne(
    {},
    { $push: { files: await store.files.write(SpectrumFile.Archive, archive) } },
  );
}

/** Takes back a `retry` and a `stop`. */
export async function undoControls(store: Store): Promise<void> {
  await failSome(store);
  await store.grids.updateOne({ _id: "bench" }, { $set: { state: GridState.Active } });
}

async function failSome(store: Store): Promise<void> {
  const failure = { kind: "slow", reason: "Made up." };
  await store.points.updateMany(FAILING, { $set: { _ch001: Channel.Failed, _ch001_failure: failure } });
}

async function copyResults(store: Store, source: PointRecord): Promise<void> {
  await failSome(store);
  await store.points.updateMany({ _ch001: Channel.Ready }, { $set: { _ch001: Channel.Done } });
  const own = {
    _id: "$_id",
    rec_id: "$_id",
    key: "$key",
    params: "$params",
    coords: "$coords",
    order: "$order",
  };
  for (const stage of ["model", "spectrum"] as const) {
    const { output } = STAGE_COLLECTIONS[stage];
    const result = await store.db.collection(output).findOne();
    const copies = [
      { $match: { _ch001: Channel.Done, _id: { $ne: source._id } } },
      { $replaceWith: { $mergeObjects: [{ $literal: result }, own] } },
      { $merge: output },
    ];
    await store.points.aggregate(copies).toArray();
  }
}

function oldModel() {
  const deck = PRESETS.hhe;
  const flags = { lte: false, lines: true, grey: false };
  const input = writeInput(deck, { teff: 30000, logg: 5.5, loghe: -2 }, flags, {});
  const [depths, columns] = [70, 3 + levelCount(deck)];
  const mass = Float64Array.from({ length: depths }, (_, depth) => 1e-6 * 1.3 ** depth);
  const values = Float64Array.from({ length: depths * columns }, (_, i) => 30000 + i);
  const { "input.5": text, ...keywordFile } = input;
  return { "old.5": text, "old.7": formatAtmosphere({ mass, columns, values }), ...keywordFile };
}
