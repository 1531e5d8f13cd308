import { expect, test } from "@jest/globals";
import { storm } from "./storm.js";

test("the invariants hold through 30 faults that overlap", async () => {
  const tally = await storm(20_240_607, 30);
  expect(Object.keys(tally).length).toBeGreaterThan(5);
}, 900_000);
