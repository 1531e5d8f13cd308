import { expect, test } from "@jest/globals";
import { orderOf } from "../../../stages/grid/order.js";

const inOrder = (points: number[][], sizes: number[]) =>
  points.toSorted((a, b) => orderOf(a, sizes) - orderOf(b, sizes));

test("an axis runs from its ends to its middle, then to the middles between", () => {
  const order = inOrder([[0], [1], [2], [3], [4]], [5]).flat();
  expect([order.slice(0, 2).sort(), order[2], order.slice(3).sort()]).toEqual([[0, 4], 2, [1, 3]]);
});

test("every point but the corners comes after a point on each side of it along some axis", () => {
  const sizes = [7, 4, 5];
  const points = Array.from({ length: 140 }, (_, i) => [i % 7, Math.floor(i / 7) % 4, Math.floor(i / 28)]);
  const order = inOrder(points, sizes);
  for (const [n, point] of [...order.entries()].slice(8)) {
    const isBracketed = sizes.some((_, axis) => {
      const inLine = order.slice(0, n).filter((other) => other.every((x, i) => i === axis || x === point[i]));
      return (
        inLine.some((other) => other[axis] < point[axis]) && inLine.some((other) => other[axis] > point[axis])
      );
    });
    expect(isBracketed).toBe(true);
  }
});
