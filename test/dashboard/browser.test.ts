import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { newServer, TOKENS } from "../support/api.js";
import { newProject } from "../support/project.js";
import { until } from "../support/until.js";
import { open } from "./page.js";

const MARKUP = `<img src=x onerror="document.title='ran'"><b>bold</b>`;
const NAME = `${MARKUP} 50% #1/a?`;
const GRID = {
  name: "sdb",
  axes: { teff: [30000, 32000], logg: [5.4, 5.6], loghe: -2 },
  spectrum: { range: [4000, 5000] },
};

test("a grid is written, submitted, paused, resumed, retried, stopped and deleted from the page", async () => {
  const project = await newProject({ rules: [{ teff: 32000, act: "stop" }] });
  const { page, button, see } = await open(await newServer(project));
  await see("No grids yet");
  expect(page.url()).not.toContain("token");
  expect(await page.evaluate("isSecureContext")).toBe(false);

  await page.getByRole("link", { name: "New grid" }).click();
  const text = "name: sdb\naxes:\n  teff: [30000, 32000]\n  logg: 5.4\n";
  await page.getByLabel("Grid file").fill(text.replace("logg", "logq"));
  await see(/Line 4.*logg/);
  expect(await page.locator(".gutter mark").allTextContents()).toContain("4");
  expect(await button("Submit").isDisabled()).toBe(true);
  await page.getByLabel("Grid file").fill(text);
  await page.reload();
  await button("Submit 2 points").click();

  await see("No worker is online");
  await button("Pause").click();
  await button("Resume").waitFor();
  expect((await project.status("sdb")).state).toBe("paused");
  await button("Resume").click();
  project.startSniffers();
  const stopWorker = project.startWorker();
  await see("1 point without a model");
  await project.done("sdb");
  await stopWorker();

  await button("Retry").click();
  await see("1 failure will be tried again.");
  await button("Stop").click();
  await page.getByRole("dialog").getByRole("button", { name: "Stop" }).click();
  await until(async () => (await project.status("sdb")).state === "stopped");
  expect((await project.status("sdb")).failed).toBe(0);

  await button("Delete").click();
  await page.keyboard.press("Escape");
  expect((await project.status("sdb")).models).toBe(1);
  await button("Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await see("No grids yet");
});

test("the map, the spectrum and the downloads lead to the right point, by mouse and by keyboard", async () => {
  const project = await newProject();
  await project.compute(GRID);
  const { page, button, see, visit, drag, download } = await open(await newServer(project));
  await visit("/grids/sdb");
  await see("4 done");

  // The hottest point of lowest gravity is at the top left.
  const area = await page.locator(".kiel .u-over").boundingBox();
  await drag(area, [0.05, 0.05], [0.5, 0.5]);
  await page.waitForURL(/sdb\?teff=3[01]\d{3}[.\d]*_32\d{3}/);
  await button("Reset zoom").click();
  await page.mouse.click(area.x + area.width / 7, area.y + area.height / 7);
  await page.waitForURL(/teff=32000,logg=5.4,loghe=-2$/);
  await page.goBack();
  await page.mouse.move(0, 0);
  for (const key of ["ArrowUp", "ArrowRight", "ArrowDown", "Enter"])
    await page.getByRole("application", { name: /Map/ }).press(key);
  await page.waitForURL(/teff=30000,logg=5.6,loghe=-2$/);
  for (const plot of [/by iteration/, /Change by depth/, /Temperature/, /Flux error/])
    await page.getByRole("img", { name: plot }).waitFor();

  const ends = () =>
    page
      .getByRole("spinbutton")
      .evaluateAll((inputs) => inputs.map((input) => Math.round(input.value / 10) * 10));
  await drag(await page.locator(".spectrum .u-over").boundingBox(), [0.2, 0.5], [0.6, 0.5]);
  await page.waitForURL(/range=/);
  expect(await ends()).toEqual([4200, 4600]);
  await page.getByRole("application", { name: /spectrum/ }).press("ArrowRight");
  await page.getByLabel("Normalise").check();
  await page.getByLabel("Neighbours").check();
  await page.reload();
  await page.getByRole("checkbox", { name: /32000 K/ }).waitFor();
  expect(await ends()).toEqual([4300, 4700]);
  expect(await page.getByLabel("Normalise").isChecked()).toBe(true);

  const model = await project.store.models.findOne({ "params.teff": 30000, "params.logg": 5.6 });
  const stored = await project.store.files.read(model.files.find(({ name }) => name === "model.7"));
  expect(await download(() => button("Download atmosphere").click())).toMatchObject({
    name: "teff30000_logg5.6_loghe-2.7",
    text: Buffer.from(stored).toString(),
  });
  await button("Download spectrum").click();
  expect((await download(() => button("Download").click())).text).toMatch(/^# teff.*30000/m);

  await visit("/grids/sdb");
  await button("Export").click();
  await page.getByLabel("Format").selectOption("csv");
  const table = await download(() => button("Download").click());
  expect([table.name, table.text.trim().split("\n").length]).toEqual(["sdb.csv", 5]);
});

test("markup in a grid's name, a program's log and the sniffer log stays text", async () => {
  const project = await newProject();
  const program = join(project.standIn.dir, "tlusty", "tlusty.exe");
  await writeFile(
    program,
    (await readFile(program, "utf8")).replace("\n", `\ncat <<'END'\n${MARKUP}\nEND\n`),
  );
  await project.compute({ name: NAME, axes: { teff: 30000, logg: 5.4 } });
  await project.store.snifferLog.insertOne({ sniffer: MARKUP, duration: 1, msg: MARKUP, at: new Date() });
  const { page, see, visit } = await open(await newServer(project));
  const expectOnlyText = async () => expect(await page.locator("main img").count()).toBe(0);

  await page.getByRole("link", { name: NAME }).waitFor();
  await expectOnlyText();
  await page.getByRole("link", { name: NAME }).click();
  await see("1 done");
  expect(await page.locator("h1").textContent()).toBe(NAME);
  await expectOnlyText();
  await page.locator(".kiel .u-over").click();
  expect(await page.locator(".log").textContent()).toContain(MARKUP);
  expect(await page.title()).toContain(NAME);
  await expectOnlyText();
  await visit("/pipeline?routine");
  await page.getByRole("cell", { name: MARKUP }).last().waitFor();
  await see("model_in");
  await see("left");
  await expectOnlyText();
});

test("a wrong token leads to signing in, and the read token is offered no controls", async () => {
  const project = await newProject({ rules: [{ act: "stop" }] });
  await project.compute({ name: "sdb", axes: { teff: 30000, logg: 5.4 } });
  const { page, button, see, visit } = await open(await newServer(project), "wrong-token");
  await see("The token is not one of this server's.");
  await visit("/grids/sdb");
  await page.getByLabel("Token").fill(TOKENS.read);
  await page.keyboard.press("Enter");

  await see("1 point without a model");
  await see("read-only");
  const controls = /Pause|Resume|Stop|Delete|Retry|Edit|Submit/;
  expect(await page.locator("button, a").filter({ hasText: controls }).count()).toBe(0);
  await visit("/submit");
  await see("This token is read-only");
  await visit("/grids/other");
  await see('no grid named "other"');
  await button("Sign out").click();
  await page.reload();
  await button("Sign in").waitFor();
});

test("the page keeps what it shows while the server is away, says so, and recovers by itself", async () => {
  const project = await newProject();
  await project.submit(GRID);
  const server = await newServer(project);
  const { page, see } = await open(server);
  await see("0 of 4");
  await server.close();
  await see("Disconnected.");
  await see("0 of 4");

  await project.compute(GRID);
  await newServer(project, Number(new URL(server.url).port));
  await see("4 of 4");
  expect(await page.getByText("Disconnected.").count()).toBe(0);
});
