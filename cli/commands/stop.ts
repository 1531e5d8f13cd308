import { controlCommand } from "../control-command.js";

export const define = controlCommand(
  "end a grid, keeping its results, until it is submitted again",
  "Stopped",
  async (store, grid) => (await import("../../grids/control/control.js")).stopGrid(store, grid),
);
