import { execSync } from "node:child_process";
import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { prepareIn } from "../../support/stand-in-engine.js";

const installation = resolve(process.env.TLUSTY ?? "");
let root;

beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), "stargrid-real-"));
});
afterEach(() => rm(root, { recursive: true }));

const handWritten = (flags, ilvlin) => `32000. 5.6
${flags}
'all-lines'
50
2
2 0 0
2 0.01 0
1 0 16 0 ${ilvlin} 0 ' H 1' 'data/h1s16.dat'
1 1 1 1 0 0 ' H 2' ' '
2 0 24 0 ${ilvlin} 0 'He 1' 'data/he1.dat'
2 1 20 0 ${ilvlin} 0 'He 2' 'data/he2.dat'
2 2 1 1 0 0 'He 3' ' '
0 0 0 -1 0 0 ' ' ' '
`;

test("a model equals the same chain run by hand, byte for byte", async () => {
  const model = await (await prepareIn(root, installation)).runChain({ teff: 32000, logg: 5.6, loghe: -2 });
  expect(model.verdict).toEqual({ converged: true });
  await symlink(join(installation, "data"), join(root, "data"));
  await symlink(join(installation, "tlusty/tlusty.exe"), join(root, "tlusty"));
  await writeFile(join(root, "all-lines"), "STRL1=0.,STRL2=0.\n");
  for (const [flags, ilvlin] of [
    ["T T", 100],
    ["F F", 100],
    ["F F", 0],
  ]) {
    await writeFile(join(root, "hand.5"), handWritten(flags, ilvlin));
    execSync("./tlusty <hand.5 >hand.6 2>&1 && cp fort.7 fort.8", { cwd: root });
  }
  expect(Buffer.from(model.atmosphere).toString()).toBe(await readFile(join(root, "fort.7"), "utf8"));
}, 600_000);

test.each([
  [{ teff: 45000, logg: 3 }, {}, "eddington"],
  [{ teff: 20000, logg: 6.5, loghe: 2 }, {}, "runaway"],
  [{ teff: 35000, logg: 4 }, { ND: 9000 }, "stopped"],
])("%j with %j is judged %s", async (point, keywords, symptom) => {
  const grid = await prepareIn(root, installation, { model: { keywords } });
  expect((await grid.runStep(point)).verdict).toMatchObject({ converged: false, symptom });
});

test("a cool white dwarf is convective, and a hot one is not", async () => {
  const grid = await prepareIn(root, installation);
  const convective = async (teff) =>
    (await grid.runStep({ teff, logg: 8, loghe: -5 }, { tuning: { IFRYB: 1 } })).convection.isUnstable;
  expect([await convective(12000), await convective(30000)]).toEqual([true, false]);
});
