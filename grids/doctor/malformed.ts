import type { Store } from "../../shared/db/store.js";
import { formatParams } from "../../shared/domain/params.js";
import type { ModelRecord } from "../../shared/domain/records.js";
import { STAGE_COLLECTIONS } from "../../shared/domain/stages.js";
import { groupBy, idsOf, inBatches } from "../../shared/runtime/batches.js";
import { whyResultMalformed } from "../../stages/stores.js";
import { ADVICE, recompute } from "./damage.js";
import { type Finding, some } from "./finding.js";

/** Every stored model and spectrum has the fields and the file that its stage must give it. */
export async function checkForms(store: Store): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const stage of ["model", "spectrum"] as const) {
    const malformed = [];
    for await (const result of store.db.collection<ModelRecord>(STAGE_COLLECTIONS[stage].output).find()) {
      const why = whyResultMalformed(stage, result);
      if (!why) continue;
      const text = `${result.grid} at ${formatParams(result.params)} (${why})`;
      malformed.push({ _id: result._id, text, isImported: stage === "model" && result.imported === true });
    }
    for (const [isImported, group] of groupBy(malformed, (result) => result.isImported)) {
      const mend = async () => {
        for await (const batch of inBatches(group)) await recompute(store, stage, { _id: idsOf(batch) });
      };
      findings.push({
        level: "fault",
        problem: `A stored ${stage} is malformed: ${some(group.map(({ text }) => text))}.`,
        advice: isImported ? ADVICE.reimport : ADVICE.recompute,
        mend: isImported ? undefined : mend,
      });
    }
  }
  return findings;
}
