import { expect, test } from "@jest/globals";
import { storm } from "./storm.js";

const FAULTS = Number(process.env.SOAK_FAULTS ?? 1000);
const SEED = Number(process.env.SOAK_SEED ?? 314_159);

test(`the invariants hold through ${FAULTS} faults (seed ${SEED})`, async () => {
  const tally = await storm(SEED, FAULTS, (count) => process.stderr.write(`sound after ${count} faults\n`));
  const lines = Object.entries(tally).map(([name, count]) => `${String(count).padStart(5)}  ${name}\n`);
  process.stderr.write(lines.sort().reverse().join(""));
  expect(Object.values(tally).reduce((sum, count) => sum + count)).toBeGreaterThanOrEqual(FAULTS);
}, 14_400_000);
