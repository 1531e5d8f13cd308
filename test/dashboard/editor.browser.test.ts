import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { sha256 } from "../../shared/domain/digest.js";
import { newServer, TOKENS } from "../support/api.js";
import { newProject } from "../support/project.js";
import { open } from "./page.js";

const GRID = { name: "sdb", axes: { teff: [30000, 32000], logg: 5.4 } };
const WITH_LIST = { ...GRID, spectrum: { range: [4000, 5000], linelist: "my lists/mine.dat" } };
const LINE = "426.7261 6.01 0.716 145550.700 2.5 168978.340 3.5 0.00 0.00 0.00 0\n";
const TEMPLATE = `30000 5.5
 F F
 'nst'
 50
 2
 2 0 0
 2 0 0
 1 0 9 0 0 0 ' H 1' './data/h1.dat'
 1 1 1 1 0 0 ' H 2' ' '
 2 0 14 0 0 0 'He 1' 'atoms/my-he1.dat'
 2 1 14 0 0 0 'He 2' 'data/he2.dat'
 2 2 1 1 0 0 'He 3' ' '
 0 0 0 -1 0 0 '    ' ' '
`;

async function openEditor(grid, token = TOKENS.control) {
  const project = await newProject();
  if (grid) await project.compute(grid);
  const tab = await open(await newServer(project), token);
  await tab.visit(grid ? "/submit/sdb" : "/submit");
  const upload = (input) => (files) =>
    tab.page.locator(input).setInputFiles(
      Object.entries(files).map(([name, text]) => ({
        name,
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      })),
    );
  const storedHashes = async (recipe) => {
    const { files } = await project.store.recipes.findOne({
      _id: (await project.store.grids.findOne())[recipe],
    });
    return files.map((file) => file.sha256);
  };
  return {
    ...tab,
    project,
    storedHashes,
    editor: tab.page.getByLabel("Grid file"),
    attach: upload("input[multiple]"),
    openFile: upload("input[type=file]:not([multiple])"),
    listed: () => tab.page.getByRole("list", { name: "Files" }).getByRole("listitem").allTextContents(),
  };
}

test("attached files reach the grid whatever folder names them, and an edit keeps them", async () => {
  const { editor, button, see, visit, attach, listed, storedHashes, project } = await openEditor();
  const grid = { ...WITH_LIST, model: { template: "inputs/my.5" } };
  await editor.fill(stringify(grid));
  await see(/Line \d+.*my\.5\. Attach it/);
  const files = {
    "my.5": TEMPLATE,
    nst: "ND=50",
    "h1.dat": "my hydrogen",
    "my-he1.dat": "my helium",
    "mine.dat": LINE,
  };
  await attach(files);
  await see("from the installation");
  expect(await listed()).toEqual(
    expect.arrayContaining([
      "inputs/my.5attached×",
      "inputs/nstattached×",
      "inputs/data/h1.datattached×",
      "inputs/atoms/my-he1.datattached×",
      "my lists/mine.datattached×",
      "data/he2.datfrom the installation",
    ]),
  );
  await button("Submit 2 points").click();
  await see("Submitted sdb (new)");
  const own = [sha256("my hydrogen"), sha256("my helium")];
  expect(await storedHashes("model_recipe")).toEqual(expect.arrayContaining(own));
  expect((await project.status("sdb")).has_spectra).toBe(true);

  await visit("/submit/sdb");
  await see("stored with the grid");
  await editor.fill(stringify({ ...grid, axes: { teff: [30000, 32000, 34000], logg: 5.4 } }));
  await see("1 new, 2 kept, 0 recomputed, 0 removed");
  await button("Submit 3 points").click();
  await see("Submitted sdb (changed)");
  expect(await storedHashes("model_recipe")).toEqual(expect.arrayContaining(own));
});

test("an edit keeps the line list of a grid that was stored without its input files", async () => {
  const { project, editor, button, see, visit, attach, listed } = await openEditor();
  await editor.fill(stringify(WITH_LIST));
  await attach({ "mine.dat": LINE });
  await button("Submit 2 points").click();
  await see("Submitted sdb");
  await project.store.recipes.updateMany({}, { $unset: { "settings.inputs_recipe": "" } });
  await visit("/submit/sdb");
  await see("from the installation");
  expect(await listed()).toContain("my lists/mine.datstored with the grid×");
});

test("an attachment that nothing reads is an error until it is removed", async () => {
  const { editor, button, see, gone, attach } = await openEditor();
  await editor.fill(stringify(GRID));
  await attach({ "h1.dat": "my hydrogen" });
  await see("named neither in the grid file nor in a template: h1.dat");
  expect(await button("Submit").isDisabled()).toBe(true);
  await button("Remove h1.dat").click();
  await gone("named neither");
  await button("Submit 2 points").click();
  await see("Submitted sdb");
});

test("Submit waits for an upload, and then uses that file", async () => {
  const { page, editor, button, see, attach, storedHashes } = await openEditor();
  await editor.fill(stringify(WITH_LIST));
  await attach({ "mine.dat": LINE });
  await see("from the installation");
  const sent = new Promise((resolve) => page.route(/api\/uploads/, resolve));
  const newer = LINE.replace("0.716", "0.500");
  await attach({ "mine.dat": newer });
  await see("Uploading mine.dat");
  expect(await button("Submit 2 points").isDisabled()).toBe(true);
  await (await sent).continue();
  await button("Submit 2 points").click();
  await see("Submitted sdb");
  expect(await storedHashes("spectrum_recipe")).toContain(sha256(newer));
});

test("a draft of an earlier revision is refused, and removing results needs a yes", async () => {
  const { project, page, editor, button, see, gone, answer } = await openEditor(GRID);
  await editor.fill(stringify({ ...GRID, priority: 1 }));
  await button("Submit 2 points").waitFor();
  await project.submit({ ...GRID, axes: { teff: [30000, 32000, 34000], logg: 5.4 } });
  await button("Submit 2 points").click();
  await see("has been changed since");
  expect((await project.status("sdb")).points).toBe(3);

  await button("Discard changes").click();
  await answer("Discard changes");
  await gone("has been changed since");
  await button("Submit 3 points").waitFor();
  await editor.fill(stringify({ ...GRID, axes: { teff: 30000, logg: 5.4 } }));
  await button("Submit 1 point").click();
  expect(await page.getByRole("dialog").textContent()).toContain("2 removed. This takes 1 model out");
  await answer("Submit 1 point");
  await see("Submitted sdb (changed)");
});

test("edited text is lost to Discard or Open only after a yes", async () => {
  const { editor, button, answer, openFile, see } = await openEditor();
  await editor.fill("name: mine");
  await button("Discard changes").click();
  await answer("Cancel");
  await openFile({ "other.yaml": stringify(GRID) });
  await answer("Cancel");
  expect(await editor.inputValue()).toBe("name: mine");
  await openFile({ "other.yaml": stringify(GRID) });
  await answer("Open");
  await see("Submit 2 points");
});

test("the read token can see the grid file, and not change it", async () => {
  const { page, editor, visit } = await openEditor(GRID, TOKENS.read);
  await visit("/grids/sdb");
  await page.getByRole("link", { name: "Grid file" }).click();
  expect([await editor.inputValue(), await editor.isEditable()]).toEqual([stringify(GRID), false]);
});
