import { controlCommand } from "../control-command.js";

export const define = controlCommand("go on with a paused grid", "Resumed", async (store, grid) =>
  (await import("../../grids/control/control.js")).resumeGrid(store, grid),
);
