import type { GridSupport } from "../grid-support.js";
import { whyBeyondEddington } from "../physics/eddington.js";
import { COVERED, DEFAULTS } from "./prepare.js";

export const gridSupport: GridSupport = {
  refusesImpossiblePoints: true,
  variableAxes: () =>
    Object.fromEntries(Object.entries(COVERED).map(([axis, { least, most }]) => [axis, [least, most]])),
  whyPointRefused: (_, params) => whyBeyondEddington({ ...DEFAULTS, ...params }),
  solarAbundances: async () => [1, 10 ** DEFAULTS.loghe],
  starterSettings: { sections: "", spectrum: "" },
};
