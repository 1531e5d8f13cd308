// Format 2 gives each spectrum a request of its own, and names the solver's strategies by ids.
// Field names are written out here, because they are those of format 1 whatever the code calls them later.
import type { Db, Document } from "mongodb";
import { type RequestingModel, spectrumRequest } from "../../domain/spectrum-requests.js";
import { FileStore } from "../../files/file-store.js";
import { insertNew } from "../insert-new.js";
import { type AnyRecord, idBatches, type Migration } from "./migration.js";

const STRATEGY_IDS = {
  "the cold chain": "cold-chain",
  "upper depths moved up by 0.06 of a step": "shift-1",
  "upper depths moved down by 0.06 of a step": "shift-2",
  "upper depths moved up by 0.03 of a step": "shift-3",
  "upper depths moved down by 0.03 of a step": "shift-4",
  "more iterations": "more-iterations",
  "a start from the neighbours": "neighbours",
  "all depths and lines from the start": "skip-coarse",
  "the cold chain, with a quick last step": "quick-cold-chain",
  "convection without Rybicki's scheme": "full-convection",
  "Rybicki's scheme for the first steps": "rybicki-first",
  "a deeper division of the energy equation": "deeper-division",
  "acceleration off": "no-acceleration",
  damping: "damping",
  "the nearest model alone": "nearest",
  "another seed": "second-nearest",
  "Rybicki's scheme throughout": "rybicki-throughout",
  "steps from the nearest model": "continuation",
};

/** What only the record that a worker claims has. A model keeps the rest of its channel, as a summary. */
const MOVED = ["_ch001_claim", "_ch001_attempts", "_ch001_after", "_ch001_progress"];

export const toFormat2: Migration = async function* (db) {
  const points = db.collection<AnyRecord>("grid_out");
  const models = db.collection<AnyRecord>("model_out");
  for await (const _id of idBatches(points)) {
    for (const data of ["_ch001_progress.data", "_ch001_claim.outcome.data"])
      await points.updateMany(...namingStrategies(_id, `${data}.attempts`));
    await points.updateMany(...renamingClimb(_id, "_ch001_progress.data"));
    yield;
  }
  for await (const _id of idBatches(models)) {
    await models.updateMany(...namingStrategies(_id, "attempts"));
    // An lte model keeps its key, but format 1 did not test how much flux convection would carry in it.
    await models.updateMany({ _id, engine: "lte", convective: true }, { $set: { reusable: false } });
    await moveToRequests(db, _id);
    yield;
  }
};

/** The expression for the id of the strategy with this display text. */
function idOf(remedy: string): Document {
  const branches = Object.entries(STRATEGY_IDS).map(([text, id]) => ({
    case: { $eq: [remedy, text] },
    // biome-ignore lint/suspicious/noThenProperty: MongoDB's $switch names it so.
    then: id,
  }));
  return { $switch: { branches, default: remedy } };
}

function namingStrategies(_id: Document, attempts: string): [Document, Document[]] {
  const named = { $mergeObjects: [{ strategy: idOf("$$this.remedy") }, "$$this"] };
  return [
    { _id, [attempts]: { $elemMatch: { remedy: { $exists: true }, strategy: { $exists: false } } } },
    [{ $set: { [attempts]: { $map: { input: `$${attempts}`, in: named } } } }],
  ];
}

function renamingClimb(_id: Document, data: string): [Document, Document[]] {
  const climb = `${data}.climb`;
  const taken = {
    $map: { input: `$${climb}.rungs`, in: { strategy: idOf("$$this.remedy"), after: "$$this.after" } },
  };
  return [
    { _id, [climb]: { $exists: true } },
    [{ $set: { [`${data}.solve`]: { first: `$${climb}.first`, taken } } }, { $unset: climb }],
  ];
}

/** In format 1 a model's channel was the state of its one spectrum. The request takes that state over. */
async function moveToRequests(db: Db, _id: { $in: string[] }): Promise<void> {
  const collection = db.collection<AnyRecord>("model_out");
  const models = await collection
    .find<RequestingModel & Document>({ _id }, { projection: { attempts: 0, history: 0, seeds: 0 } })
    .toArray();
  const recipes = await db
    .collection<{ _id: string; physics: string }>("recipes")
    // A recipe with a list of spectra is of format 2: another process has finished, and work goes on.
    .find({ _id: { $in: models.flatMap((model) => model.next_recipe ?? []) }, spectra: { $exists: false } })
    .toArray();
  const requests = models.flatMap((model): AnyRecord[] => {
    const recipe = recipes.find((each) => each._id === model.next_recipe);
    if (!recipe) return [];
    const channel = Object.entries(model).filter(([name]) => name.startsWith("_ch001"));
    // An outcome for a recipe that was replaced is not this request's.
    const outcome = model._ch001_claim?.outcome;
    const replaced = outcome && outcome.recipe !== recipe._id && { _ch001: 0, _ch001_claim: undefined };
    return [
      { ...spectrumRequest(model, { recipe, params: {} }), ...Object.fromEntries(channel), ...replaced },
    ];
  });
  await insertNew(db.collection<AnyRecord>("spectrum_requests"), requests);
  // The sweep keeps those that a request now names.
  await new FileStore(db).markUnreferenced(await collection.distinct("_ch001_progress.files.id", { _id }));
  await collection.updateMany({ _id }, { $unset: Object.fromEntries(MOVED.map((field) => [field, ""])) });
}
