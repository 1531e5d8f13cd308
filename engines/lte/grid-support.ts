import type { GridSupport } from "../grid-support.js";
import { whyBeyondEddington } from "../physics/eddington.js";
import { whyHeliumMustBeStated } from "../stated-helium.js";
import { COVERED, DEFAULTS } from "./prepare.js";

export const gridSupport: GridSupport = {
  refusesImpossiblePoints: true,
  variableAxes: () =>
    Object.fromEntries(Object.entries(COVERED).map(([axis, { least, most }]) => [axis, [least, most]])),
  whyPointRefused: (grid, params) =>
    whyHeliumMustBeStated(grid, params, params.logg) ?? whyBeyondEddington({ ...DEFAULTS, ...params }),
  solarAbundances: async () => [1, 10 ** DEFAULTS.loghe],
  starterSettings: { sections: "", spectrum: "" },
};
