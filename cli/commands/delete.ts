import { controlCommand } from "../control-command.js";

export const define = controlCommand(
  "delete a grid and its results; other grids keep what they share",
  "Deleted",
  async (store, grid) => (await import("../../grids/control/delete.js")).deleteGrid(store, grid),
);
