import { controlCommand } from "../control-command.js";

export const define = controlCommand(
  "start no more of a grid's work until it is resumed",
  "Paused",
  async (store, grid) => (await import("../../grids/control/control.js")).pauseGrid(store, grid),
);
