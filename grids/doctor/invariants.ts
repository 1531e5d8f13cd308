import type { Store } from "../../shared/db/store.js";
import { checkClaims } from "./claims.js";
import { checkHashes, checkOrphans } from "./files.js";
import type { Finding } from "./finding.js";
import { checkLeftovers } from "./machine.js";
import { checkForms } from "./malformed.js";
import { checkIndexes, checkPipeline } from "./pipeline.js";
import { checkResults } from "./results.js";

export type Checks = Record<string, () => Promise<Finding[]>>;

/** What must hold after any fault. Each check is safe on a live system, and they come in the order of mending. */
export function invariants(store: Store, { quick = false } = {}): Checks {
  return {
    indexes: () => checkIndexes(store),
    "stored files": async () => [...(await checkHashes(store, quick)), ...(await checkOrphans(store))],
    async results() {
      const findings = await checkForms(store);
      for (const grid of await store.grids.find({ _is_enable: 1 }).toArray())
        findings.push(...(await checkResults(store, grid)));
      return findings;
    },
    claims: () => checkClaims(store),
    pipeline: () => checkPipeline(store),
    leftovers: () => checkLeftovers(store.settings),
  };
}
