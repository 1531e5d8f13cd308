import type { GridSpec } from "../shared/domain/grid-spec.js";
import type { Params } from "../shared/domain/params.js";
import type { PreparedGrid } from "./engine.js";
import type { Installation } from "./installation.js";
import type { ModelImport } from "./model-import.js";

/** The part of an engine that serves checking, submitting, feeding and importing. */
export interface GridSupport {
  installation?: Installation;
  modelImport?: ModelImport;
  /** Whether a grid with an impossible point is refused. Otherwise that point fails at once, with its reason. */
  refusesImpossiblePoints: boolean;
  /** The axes that this grid's points may vary, each with the range that the engine covers, if it is limited. */
  variableAxes(grid: GridSpec, prepared: PreparedGrid): Record<string, [number, number] | null>;
  /** Why a point that is fed to this grid cannot be taken, besides its axes and their ranges. */
  whyPointRefused(grid: GridSpec, params: Params): string | undefined;
  /** The n(X)/n(H) that "solar" means for this grid, by atomic number from hydrogen. */
  solarAbundances(prepared: PreparedGrid): Promise<readonly number[]>;
  /** Commented-out YAML for the grid file of `stargrid init`: whole sections, and lines of `spectrum`. */
  starterSettings: { sections: string; spectrum: string };
}
