import { expect, test } from "@jest/globals";
import { isHopeless, isRelapsing } from "../../../../engines/tlusty/solve/hopeless.js";

const RELAPSE = [0.16, 0.038, 0.0058, 0.029, 0.07];

test.each([
  [false, "grows for a while", [1.2, 2, 5, 11, 20, 29, 8, 2, 0.5]],
  [false, "falls from a great height", [3e9, 1e8, 4e6, 2e5, 2e4]],
  [false, "creeps", new Array(30).fill(0.01)],
  [true, "explodes", [3, 2e4, 1e6, 3e5, 4e9]],
  [true, "thrashes", [27, 10, 14, 12, 26, 250, 100, 1300, 97, 57, 210, 17, 36, 15, 19]],
])("hopeless is %s for a run that %s", (expected, _, history) => {
  expect(history.some((_, i) => isHopeless(history.slice(0, i + 1)))).toBe(expected);
});

test.each([
  [false, "grows for a while", [1.2, 0.3, 5, 11, 20, 29, 8, 2, 0.5]],
  [false, "is jolted by Ng acceleration", [0.69, 0.14, 0.05, 0.0044, 0.0027, 0.011]],
  [false, "jumps far below the usual CHMAX", [0.01, 1e-3, 2e-5, 2e-4]],
  [false, "has recovered", [...RELAPSE, 0.004]],
  [true, "is thrown off its solution", RELAPSE],
])("a relapse is %s for a run that %s", (expected, _, history) => {
  expect(isRelapsing(history)).toBe(expected);
});
