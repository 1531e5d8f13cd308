import type { Store } from "../../shared/db/store.js";
import type { GridRecord } from "../../shared/domain/records.js";
import { DamagedFile } from "../../shared/runtime/errors.js";
import { checkFedPoints } from "../feed/feed-rules.js";
import type { Changes, Submitted } from "./change-schema.js";
import { compareDefinitions, noChanges } from "./changes.js";
import { type GridDefinition, specKeyOf } from "./definition.js";
import { currentRevision, definitionOf, findRevision } from "./revisions.js";

/** A definition, and what it would do to the grid of its name. Making a plan stores nothing. */
export interface Plan {
  definition: GridDefinition;
  change: Submitted["change"];
  changes: Changes;
  /** Its installation came with it, and so becomes the project's latest. */
  bringsInstallation?: boolean;
}

/** `source` names the definition in messages. Throws `InputError` if a fed point does not fit it. */
export async function planFor(store: Store, definition: GridDefinition, source: string): Promise<Plan> {
  const { spec, intake } = definition;
  const grid = await store.grids.findOne({ _id: spec.name, _is_enable: 1 });
  if (!grid) return { definition, change: "new", changes: { ...noChanges(), new: intake.points } };
  if (grid.spec_key === specKeyOf(definition))
    return { definition, change: "unchanged", changes: { ...noChanges(), kept: grid.points } };
  if (grid.fed) await checkFedPoints(store, grid, definition, source);
  return { definition, change: "changed", changes: await changesTo(store, grid, definition) };
}

/** Plans the return to an earlier revision, with its own programs, data and settings. */
export async function planRestore(store: Store, name: string, revision: number): Promise<Plan> {
  const saved = await findRevision(store, name, revision);
  return planFor(store, await definitionOf(store, saved), `Revision ${revision} of ${name}`);
}

async function changesTo(store: Store, grid: GridRecord, next: GridDefinition): Promise<Changes> {
  try {
    return await compareDefinitions(
      store,
      grid,
      await definitionOf(store, await currentRevision(store, grid)),
      next,
    );
  } catch (error) {
    // Submitting again is how a damaged grid file is mended, so the damage must not prevent it.
    if (!(error instanceof DamagedFile)) throw error;
    const reasons = ["The stored grid file is damaged, so the two cannot be compared."];
    return { ...noChanges(), new: next.intake.points, reasons };
  }
}
