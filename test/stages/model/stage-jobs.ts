import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { checkGrid, localInputs } from "../../../grids/submit/check.js";
import { ModelFile } from "../../../shared/domain/model-result.js";
import { scaledDistance } from "../../../shared/domain/scaled-axes.js";
import { modelStage } from "../../../stages/model/model-stage.js";
import { tempFolder } from "../../support/servers.js";

/** Calls the model stage as a worker would, with the models that it has made so far as the services. */
export function stageJobs(tlustyDir: string) {
  const contents = new Map<string, Uint8Array>();
  const models = [];
  const checkpoints = [];
  const familiesAsked = new Set<string>();
  const scratch = tempFolder("scratch");
  const store = (file) => {
    if (!file.content) return file;
    const id = createHash("sha256").update(file.content).digest("hex");
    contents.set(id, file.content);
    return { name: file.name, id, sha256: id, length: file.content.length };
  };
  const stored = (outcome) => ({
    ...structuredClone({ ...outcome, files: [] }),
    files: outcome.files.map(store),
  });

  async function solve(
    params,
    { model = {}, policy = {}, progress = undefined, signal = new AbortController().signal } = {},
  ) {
    const text = stringify({ name: "test", axes: params, model });
    const { spec, prepared } = await checkGrid(text, "test.yaml", localInputs(scratch, tlustyDir));
    const { settings, files, family, seedFamilies, defaults } = prepared.model;
    const coords = { ...defaults, ...params };
    const recipe = {
      _id: JSON.stringify(settings),
      physics: JSON.stringify(settings),
      engine: "tlusty",
      settings,
      family,
      seed_families: seedFamilies,
      start: spec.model.start,
      ...policy,
    };
    const job = {
      record: { coords, user_keywords: spec.model.keywords },
      recipe,
      progress,
      node: "test",
      context: { settings, files, scratch, signal, silenceMs: 600_000 },
      services: {
        read: async ({ id }) => contents.get(id),
        async nearest(wanted) {
          familiesAsked.add(wanted);
          return models
            .filter((other) => other.family === wanted)
            .map((other) => ({ ...other, distance: scaledDistance(coords, other.coords) }))
            .sort((a, b) => a.distance - b.distance);
        },
      },
      async save(checkpoint) {
        checkpoints.push(stored(checkpoint));
        return checkpoints.at(-1).files;
      },
    };
    const outcome = stored(await modelStage(job as never));
    const file = (name: string) =>
      contents.get(outcome.files.find((ref) => ref.name === name)?.id) as Uint8Array;
    if (!outcome.failure) {
      models.push({
        rec_id: `${models.length}`,
        grid: "test",
        physics: recipe.physics,
        family,
        coords,
        files: outcome.files,
      });
    }
    return { ...outcome, attempts: outcome.data.attempts, file, atmosphere: file(ModelFile.Atmosphere) };
  }
  return { solve, checkpoints, familiesAsked };
}
