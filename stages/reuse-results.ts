import type { Document } from "mongodb";
import { summarizeRecipes } from "../shared/db/recipes.js";
import type { Store } from "../shared/db/store.js";
import type { ChannelRecord, FileRef } from "../shared/domain/records.js";
import { ROUTES, type StageName } from "../shared/domain/stages.js";
import { hintOf } from "../shared/queue/channel.js";
import { type Commit, commitOutcomes } from "../shared/queue/commit.js";
import { OUTPUTS } from "./outputs.js";

/** Commits, for each started record whose key any grid has computed, that result. Returns the records left to do. */
export async function reuseResults(
  store: Store,
  stage: StageName,
  records: ChannelRecord[],
): Promise<ChannelRecord[]> {
  const { keyOf } = OUTPUTS[stage];
  if (!keyOf || records.length === 0) return records;
  const recipes = await summarizeRecipes(
    store,
    records.flatMap((record) => record.next_recipe ?? []),
  );
  const keys = records.map((record) => {
    const recipe = recipes.get(record.next_recipe ?? "");
    return recipe ? keyOf(record, recipe) : "";
  });
  const results = new Map<string, Document & { files: FileRef[] }>();
  const found = store.db
    .collection(ROUTES[stage].output)
    .find<Document & { files: FileRef[] }>({ key: { $in: keys } });
  for await (const result of found) results.set(result.key, result);

  const commits: Commit[] = [];
  const left = records.filter((record, i) => {
    const result = results.get(keys[i] ?? "");
    if (!result || !record.next_recipe) return true;
    // Publishing sets the fields of the place anew. Those of channels, which outside readers add too, must not follow.
    const data = Object.fromEntries(Object.entries(result).filter(([name]) => !name.startsWith("_")));
    commits.push({
      ...hintOf(record),
      outcome: {
        recipe: record.next_recipe,
        node: result.node,
        cpu_s: record._ch001_progress?.cpu_s ?? 0,
        files: result.files,
        data: { ...data, reused_from: result.reused_from ?? result.grid },
      },
    });
    return false;
  });
  if (commits.length > 0) await commitOutcomes(store, stage, commits);
  return left;
}
