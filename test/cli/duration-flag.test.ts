import { expect, test } from "@jest/globals";
import { durationMs } from "../../cli/duration-flag.js";

test("durations are read with a unit, or as Slurm prints them", () => {
  const seconds = ["90s", "30M", "1.5h", "2d", "59:30", "1:00:05", "1-12:00:00", "UNLIMITED"].map(
    (text) => durationMs(text) / 1000,
  );
  expect(seconds).toEqual([90, 1800, 5400, 172_800, 3570, 3605, 129_600, Infinity]);
});

test.each(["30", "0s", "-5m", "1-12:00", "soon", ""])('"%s" is refused as a duration', (text) => {
  expect(() => durationMs(text)).toThrow("with its unit");
});
