import { expect, test } from "@jest/globals";
import { drawChart } from "../../../export/preview/chart.js";

const chart = (x, y, xLabel = "x") =>
  drawChart({ box: [0, 0, 100, 100], xLabel, yLabel: "y", curves: [{ x, y, colour: "red" }] });
const heights = (svg) =>
  [...svg.match(/points="(.*?)"/)[1].matchAll(/,([\d.]+)/g)].map((match) => Number(match[1]));

test("a long curve is thinned, and keeps a line one sample wide", () => {
  const x = Float64Array.from({ length: 200_000 }, (_, i) => i);
  const found = heights(
    chart(
      x,
      x.map((i) => (i === 123_457 ? 0 : 1)),
    ),
  );
  expect(found.length).toBeLessThan(500);
  expect(Math.max(...found) - Math.min(...found)).toBeGreaterThan(90);
});

test("a flat curve with a gap is drawn with finite numbers", () => {
  const svg = chart([1, 2, 3], [5, -Infinity, 5]);
  expect(heights(svg)).toEqual([50, 50]);
  expect(svg).not.toMatch(/NaN|Infinity/);
});

test("labels stay text", () => {
  expect(chart([1, 2], [1, 2], "<script>&")).toContain("&#60;script&#62;&#38;");
});
