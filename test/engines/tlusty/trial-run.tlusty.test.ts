import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { checkGrid, localInputs } from "../../../grids/submit/check.js";
import { tryPrograms } from "../../../grids/submit/try-programs.js";
import { tempFolder } from "../../support/servers.js";

const TEMPLATE = ` 30000 5.5
 F F
 ''
 50
 1
 2 0 0
 1 0 30 0 0 0 ' H 1' 'data/h1.dat'
 1 1  1 1 0 0 ' H 2' ' '
 0 0  0 -1 0 0 '    ' ' '
`;

async function trial(settings) {
  const folder = tempFolder("trial");
  await writeFile(join(folder, "my.5"), TEMPLATE);
  const text = `name: a\naxes: {teff: 30000, logg: 5.5}\n${settings}`;
  const inputs = localInputs(join(folder, "g.yaml"), process.env.TLUSTY);
  return tryPrograms(await checkGrid(text, "g.yaml", inputs), { scratch: folder });
}

test("the real programs pass a sound grid", async () => {
  expect(await trial("spectrum: {range: [3800, 6800]}")).toEqual([]);
});

test.each([
  ["model: {keywords: {ND: 5000}}", /model.keywords.ND: .*nd.gt.mdepth 5000/],
  ["model: {template: my.5}", /while reading data\/h1.dat.*my.5 asks for 30 levels of H 1/],
])("the real TLUSTY refuses %s", async (settings, complaint) => {
  await expect(trial(settings)).rejects.toThrow(complaint);
});
