import { expect, test } from "@jest/globals";
import { packagePath } from "../../shared/runtime/package-root.js";
import { chooseSniffers } from "../../sniffers/configured.js";
import { parseSniffers, readSniffers } from "../../sniffers/sniffers-file.js";

const FILE = "in:\n  source: file\n  grid: g\n  path: p.csv\n";
const CHANNEL = "  source: channel\n  grid: g\n  database: d\n  collection: c\n  channel: _ch002\n";
const parse = (text) => parseSniffers(text, "/etc/s.yaml");

test("the shipped file runs the pipeline's own sniffers alone, and an example when it is named", async () => {
  const shipped = await readSniffers(packagePath("configs", "sniffers.yaml"));
  expect([...chooseSniffers(shipped).keys()]).toEqual(["grid", "model", "spectrum", "patrol"]);
  expect([...chooseSniffers(shipped, ["inbox"]).keys()]).toEqual(["inbox"]);
});

test("a query keeps its letter case and its text, and a path starts beside the file", () => {
  const declared = parse(
    `${FILE}up:\n${CHANNEL}  filter: {Type: "no", id: "007", at: {$gte: {$date: 2024-01-01}}}`,
  );
  expect(declared.get("up").filter).toEqual({ Type: "no", id: "007", at: { $gte: new Date("2024-01-01") } });
  expect(declared.get("in").path).toBe("/etc/p.csv");
});

test.each([
  [5, 'nearest known key is "batch_size"', `${FILE}  batchsize: 5`],
  [5, "above 0", `${FILE}  batch_size: 0`],
  [2, "expected file or collection or channel", FILE.replace("file", "folder")],
  [1, '"grid" is missing', FILE.replace("  grid: g\n", "")],
  [5, 'write "axis: field"', `${FILE}  fields: {temp: teff}`],
  [5, 'nearest known key is "teff"', `${FILE}  filter: {tef: 30000}`],
  [2, "expected grid_out", "model:\n  source: file"],
  [2, "expected _ch001", "model:\n  channel: _ch002"],
  [12, "each would get only some", `a:\n${CHANNEL}b:\n${CHANNEL}`],
  [7, "environment variable", `a:\n${CHANNEL}  url_env: mongodb://me:secret@host`],
  [7, "url_env", `a:\n${CHANNEL}  url: mongodb://me:secret@host`],
])("line %i: %s", (line, cause, text) => {
  expect(() => parse(text)).toThrow(new RegExp(`^/etc/s.yaml, line ${line}: (?!.*secret)`));
  expect(() => parse(text)).toThrow(cause);
});
